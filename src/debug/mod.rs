//! Why did it do that? Drivers' decisions as coloured lines for any renderer, and as a line of text.
//!
//! All of it is worked out when you ask, from what drivers keep anyway, so it costs nothing when unused and never
//! changes how a car drives. Only the context map is kept on request: see
//! [`Driver::set_inspected`](crate::Driver::set_inspected).
//!
//! ```
//! use wheelman::debug::{Layers, Line};
//! # let fleet = wheelman::Drivers::new();
//! # let draw_gizmo = |_, _, _| ();
//!
//! fleet.debug_draw(Layers::PATH | Layers::CONFLICTS, &mut |line: Line| {
//!     draw_gizmo(line.start(), line.end(), line.color());
//! });
//! for driver in fleet.iter() {
//!     println!("{}", fleet.explain(driver.id(), |other| format!("{other:?}"))?);
//! }
//! # Ok::<(), wheelman::Error>(())
//! ```

mod driver;
mod explain;
mod layers;
mod line;
#[cfg(feature = "navmesh")]
mod navmesh;
mod pen;
mod traffic;

pub use layers::Layers;
pub use line::{Line, LineKind, LineSink};

use crate::driver::Drivers;
use crate::error::Result;
use crate::traffic::DriverId;
use pen::Pen;

impl Drivers {
    /// Draws these layers for every driver, moving body and navmesh, as they were in the last tick.
    pub fn debug_draw(&self, layers: Layers, sink: &mut dyn LineSink) {
        #[cfg(feature = "navmesh")]
        if layers.contains(Layers::NAVMESH) {
            self.navmeshes().for_each(|(_, mesh)| mesh.debug_draw(sink));
        }
        let mut pen = Pen::new(sink, self.up());
        self.iter().for_each(|one| driver::draw(&mut pen, one, self.traffic(), layers));
        let bodies = self.traffic().actors.iter().filter(|actor| actor.driver.is_none());
        bodies.for_each(|body| driver::published(&mut pen, body, layers));
    }

    /// Draws these layers for one driver. Navmeshes belong to no driver, and are left out.
    pub fn debug_draw_driver(&self, id: DriverId, layers: Layers, sink: &mut dyn LineSink) -> Result<()> {
        driver::draw(&mut Pen::new(sink, self.up()), self.driver(id)?, self.traffic(), layers);
        Ok(())
    }
}
