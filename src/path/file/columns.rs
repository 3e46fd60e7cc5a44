//! What the columns of a table mean, and the waypoint that a row makes.

use super::globe::Chart;
use super::number::Numbers;
use super::quoted;
use crate::geometry::{Point, Up, Vec2, Vector};
use crate::path::Waypoint;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    X,
    Y,
    Z,
    Height,
    Latitude,
    Longitude,
    Elevation,
    Left,
    Right,
    Width,
    Bank,
    Grip,
    Jump,
    NoRespawn,
    SpeedLimit,
    Wait,
}

const ROLES: usize = Role::Wait as usize + 1;

/// `z_m` goes with the top-down `x_m, y_m`, so it is a height. `speed` and `vx_mps` are left out on purpose: they
/// say how fast some other car went, and are no limit.
const NAMES: [(Role, &[&str]); ROLES] = [
    (Role::X, &["x", "pos_x", "posx", "position_x", "location_x", "x_ref", "east", "easting"]),
    (Role::Y, &["y", "pos_y", "posy", "position_y", "location_y", "y_ref", "north", "northing"]),
    (Role::Height, &["z_m", "height", "elevation", "altitude"]),
    (Role::Latitude, &["latitude", "lat", "gps_latitude", "gps_lat"]),
    (Role::Longitude, &["longitude", "lon", "long", "lng", "gps_longitude", "gps_lon", "gps_long"]),
    (Role::Elevation, &["ele", "alt", "gps_altitude", "gps_alt"]),
    (Role::Z, &["z", "pos_z", "posz", "position_z", "location_z"]),
    (Role::Left, &["w_tr_left", "width_left", "left_width"]),
    (Role::Right, &["w_tr_right", "width_right", "right_width"]),
    (Role::Width, &["width", "track_width"]),
    (Role::Bank, &["banking", "bank_angle", "bank"]),
    (Role::Grip, &["surface_grip", "grip"]),
    (Role::Jump, &["jump"]),
    (Role::NoRespawn, &["no_respawn"]),
    (Role::SpeedLimit, &["speed_limit", "speedlimit", "max_speed", "maxspeed"]),
    (Role::Wait, &["wait_time", "wait"]),
];

impl Role {
    /// What one `unit` is in metres, m/s, seconds or radians.
    fn factor(self, unit: &str) -> Option<f64> {
        Some(match (self, unit) {
            (Self::Latitude | Self::Longitude, "" | "deg" | "degrees") => 1.0,
            (Self::Latitude | Self::Longitude, "rad" | "radians") => 1.0_f64.to_degrees(),
            (Self::Latitude | Self::Longitude, _) => return None,
            (Self::Bank, "" | "deg" | "degrees") => 1.0_f64.to_radians(),
            (Self::Bank, "rad" | "radians") => 1.0,
            (_, "") | (Self::SpeedLimit, "mps" | "m_s" | "ms") | (Self::Wait, "s" | "sec" | "seconds") => 1.0,
            (Self::SpeedLimit, "kmh" | "km_h" | "kph") => 1.0 / 3.6,
            (Self::SpeedLimit, "mph") => 0.44704,
            (Self::Wait, "ms") => 0.001,
            (Self::Wait, "min" | "minutes") => 60.0,
            (Self::Grip, "pct" | "percent") => 0.01,
            (Self::SpeedLimit | Self::Wait | Self::Bank | Self::Grip | Self::Jump | Self::NoRespawn, _) => return None,
            (_, "m" | "metres" | "meters") => 1.0,
            (_, "mm") => 0.001,
            (_, "cm") => 0.01,
            (_, "km") => 1000.0,
            (_, "ft" | "feet") => 0.3048,
            _ => return None,
        })
    }
}

struct Column {
    index: usize,
    title: String,
    role: Role,
    /// `None` for a limit or wait in a unit that we don't know, which must not be passed over in silence.
    factor: Option<f64>,
    states_unit: bool,
}

impl Column {
    fn named(index: usize, title: &str) -> Option<Self> {
        // "X (m)", "x [m]" and "x_m" are one name, but only the last is the top-down convention for z.
        let name = simplified(title);
        let applies = |known: &str| known != "z_m" || title.eq_ignore_ascii_case(known);
        NAMES.iter().find_map(|&(role, names)| {
            names.iter().filter(|known| applies(known)).find_map(|known| {
                let rest = name.strip_prefix(known)?;
                let factor = role.factor(if rest.is_empty() { rest } else { rest.strip_prefix('_')? });
                let matters = matches!(role, Role::SpeedLimit | Role::Wait);
                (factor.is_some() || matters).then(|| Self {
                    index,
                    title: title.into(),
                    role,
                    factor,
                    states_unit: !rest.is_empty(),
                })
            })
        })
    }
}

fn flag(cell: &str) -> Result<f64, String> {
    match cell.to_lowercase().as_str() {
        "1" | "1.0" | "1,0" | "true" | "yes" | "x" => Ok(1.0),
        "0" | "0.0" | "0,0" | "false" | "no" => Ok(0.0),
        _ => Err(format!("{} is not 1, 0, true, false, yes or no", quoted(cell))),
    }
}

/// Lower case, with one underscore between words.
fn simplified(title: &str) -> String {
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

pub(super) struct Columns {
    known: Vec<Column>,
    /// How many there are, known or not.
    pub count: usize,
}

impl Columns {
    /// Those of a table with no header.
    pub fn top_down() -> Self {
        Self::titled(&["x", "y"])
    }

    /// The columns under `titles`, if these name a position.
    pub fn of_header(titles: &[impl AsRef<str>]) -> Option<Self> {
        let mut all = Self::titled(titles);
        if all.has(Role::X) && (all.has(Role::Y) || all.has(Role::Z)) {
            all.known.retain(|column| !matches!(column.role, Role::Latitude | Role::Longitude | Role::Elevation));
            return Some(all);
        }
        let has_heights = all.has(Role::Height) || all.has(Role::Elevation);
        all.known.retain(|column| !(matches!(column.role, Role::X | Role::Y) || column.role == Role::Z && has_heights));
        all.known
            .iter_mut()
            .filter(|column| matches!(column.role, Role::Height | Role::Z))
            .for_each(|column| column.role = Role::Elevation);
        (all.has(Role::Latitude) && all.has(Role::Longitude)).then_some(all)
    }

    fn titled(titles: &[impl AsRef<str>]) -> Self {
        let known = titles.iter().enumerate().filter_map(|(index, title)| Column::named(index, title.as_ref()));
        Self { known: known.collect(), count: titles.len() }
    }

    fn has(&self, role: Role) -> bool {
        self.known.iter().any(|column| column.role == role)
    }

    pub fn check(&self, up: Up) -> Result<(), String> {
        for (index, column) in self.known.iter().enumerate() {
            if let Some(twin) = self.known[..index].iter().find(|other| other.role == column.role) {
                return Err(format!("columns {} and {} mean the same", quoted(&twin.title), quoted(&column.title)));
            }
            if column.factor.is_none() {
                let units = "limits are in mps, kmh or mph, and waits in s, ms or min";
                return Err(format!("column {} has an unknown unit: {units}", quoted(&column.title)));
            }
        }
        if self.has(Role::Left) != self.has(Role::Right) {
            return Err("there is a column for one edge only: give both w_tr_left_m and w_tr_right_m".into());
        }
        if self.has(Role::X) && !self.has(Role::Y) && up != Up::Y {
            return Err("columns x and z are on the ground only where Y is up: add a column y".into());
        }
        Ok(())
    }

    /// Whether the row is the header again, as in files that were joined.
    pub fn are_repeated_in(&self, cells: &[&str]) -> bool {
        self.known.iter().all(|column| cells.get(column.index).is_some_and(|cell| *cell == column.title))
    }

    /// Whether a row is labelled as a spreadsheet's totals are.
    pub fn are_totals(&self, cells: &[&str]) -> bool {
        let is_label = |cell: &str| {
            let word = cell.trim_end_matches(':');
            ["total", "totals", "grand total", "subtotal", "sum", "average", "mean"]
                .iter()
                .any(|label| word.eq_ignore_ascii_case(label))
        };
        cells.iter().any(|cell| is_label(cell))
    }

    pub fn state_units(&self) -> bool {
        self.known.iter().any(|column| column.role == Role::X && column.states_unit || column.role == Role::Latitude)
    }

    /// A point's numbers in the order of the table's: the two that may span a map, and the third.
    pub fn as_written(&self, at: Point, up: Up) -> Vector {
        if self.has(Role::Y) && self.has(Role::Z) { at.coords } else { up.plan(at.coords).xy().push(0.0) }
    }

    /// Takes the row as units for the columns above it, if that is what it holds.
    pub fn take_units(&mut self, cells: &[&str]) -> bool {
        let unit = |column: &Column| simplified(cells.get(column.index).unwrap_or(&""));
        let factors: Option<Vec<f64>> = self.known.iter().map(|column| column.role.factor(&unit(column))).collect();
        let says_something = self.known.iter().any(|column| !unit(column).is_empty());
        let Some(factors) = factors.filter(|_| says_something) else { return false };
        for (column, factor) in self.known.iter_mut().zip(factors).filter(|(column, _)| !unit(column).is_empty()) {
            (column.factor, column.states_unit) = (Some(factor), true);
        }
        true
    }

    pub fn waypoint(&self, cells: &[&str], numbers: &mut Numbers, chart: &mut Chart) -> Result<Waypoint, String> {
        if cells.iter().skip(self.count).any(|cell| !cell.is_empty()) {
            let fix = "with decimal commas, separate the cells by semicolons";
            return Err(format!("has {} cells for {} columns ({fix})", cells.len(), self.count));
        }
        let mut values = [None; ROLES];
        for column in &self.known {
            let cell = cells.get(column.index).copied().unwrap_or_default();
            let needed =
                matches!(column.role, Role::X | Role::Y | Role::Z | Role::Height | Role::Latitude | Role::Longitude);
            if needed || !["", "-", "na", "n/a", "none", "null"].iter().any(|blank| cell.eq_ignore_ascii_case(blank)) {
                let is_flag = matches!(column.role, Role::Jump | Role::NoRespawn);
                let value = if is_flag { flag(cell) } else { numbers.read(cell) };
                let value = value.map_err(|cause| format!("column {}: {cause}", quoted(&column.title)))?;
                values[column.role as usize] = Some(value * column.factor.unwrap_or(1.0));
            }
        }
        let value = |role: Role| values[role as usize].map(|value| value as f32);
        let place = values[Role::Latitude as usize].zip(values[Role::Longitude as usize]);
        let [x, y, height] = [Role::X, Role::Y, Role::Height].map(|role| value(role).unwrap_or(0.0));
        let mut waypoint = Waypoint::new(match (value(Role::Y), value(Role::Z)) {
            _ if let Some(place) = place => chart.point(place.into(), values[Role::Elevation as usize])?,
            (_, None) => chart.up.point(Vec2::new(x, y), height),
            (None, Some(z)) => Point::new(x, height, z),
            (Some(y), Some(z)) => Point::new(x, y, z),
        });
        waypoint = match (value(Role::Left), value(Role::Right), value(Role::Width)) {
            (Some(left), Some(right), _) => waypoint.with_edges(left, right),
            (None, None, Some(width)) => waypoint.with_edges(0.5 * width, 0.5 * width),
            (None, None, None) => waypoint,
            _ => return Err("gives the distance to one edge only".into()),
        };
        if let Some(limit) = value(Role::SpeedLimit) {
            waypoint = waypoint.with_speed_limit(limit);
        }
        if let Some(bank) = value(Role::Bank) {
            waypoint = waypoint.with_bank(bank);
        }
        if let Some(grip) = value(Role::Grip) {
            waypoint = waypoint.with_grip(grip);
        }
        waypoint =
            waypoint.with_jump(value(Role::Jump) == Some(1.0)).with_no_respawn(value(Role::NoRespawn) == Some(1.0));
        // People fill the column with zeros where they mean no stop.
        Ok(value(Role::Wait).filter(|&wait| wait != 0.0).map_or(waypoint, |wait| waypoint.with_wait(wait)))
    }
}
