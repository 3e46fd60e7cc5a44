//! The `go_to` drive.

use serde::Deserialize;
use wheelman::GoTo;

use crate::error::{Checked, Place, within};
use crate::reading::{Coordinates, Files, MAX_DEGREES, NameOr};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `target`")]
pub(crate) struct WrittenGoal {
    target: NameOr<Coordinates<3>>,
    heading: Option<f32>,
    tolerance: Option<f32>,
    heading_tolerance: Option<f32>,
    #[serde(default)]
    or_nearest: bool,
}

impl WrittenGoal {
    pub fn resolve(self, files: &mut Files) -> Checked<GoTo> {
        let mut orders = GoTo::new(files.place(self.target).at("target")?.0);
        if let Some(degrees) = self.heading {
            orders = orders.with_heading(within("heading", degrees, -MAX_DEGREES..=MAX_DEGREES)?.to_radians());
        }
        if let Some(metres) = self.tolerance {
            orders = orders.with_tolerance(metres).map_err(|cause| cause.to_string())?;
        }
        if let Some(degrees) = self.heading_tolerance {
            let radians = within("heading_tolerance", degrees, 0.1..=180.0)?.to_radians();
            orders = orders.with_heading_tolerance(radians).at("heading_tolerance")?;
        }
        Ok(if self.or_nearest { orders.or_nearest() } else { orders })
    }
}
