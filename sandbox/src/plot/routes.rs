//! The navmesh, and the routes that were planned on it.

use wheelman::{GoTo, Point};

use super::map::Map;
use super::svg::{SERIES, Svg};
use crate::simulation::Simulation;

const MAX_ROUTES: usize = 200;
const MAX_POINTS_OF_A_ROUTE: usize = 500;
const MAX_DRAWN_POLYGONS: usize = 50_000;

#[derive(Clone, Debug, Default)]
pub(super) struct Routes {
    /// For each car that has a colour, how many routes it had taken when last seen.
    taken: [u32; SERIES.len()],
    /// With the index of the car.
    lines: Vec<(usize, Vec<Point>)>,
}

impl Routes {
    pub fn record(&mut self, simulation: &Simulation) {
        let fleet = simulation.fleet();
        for (index, (car, taken)) in simulation.cars().iter().zip(&mut self.taken).enumerate() {
            let driver = car.driver().and_then(|id| fleet.driver(id).ok());
            let Some(orders) = driver.and_then(|driver| driver.behavior().downcast_ref::<GoTo>()) else { continue };
            if std::mem::replace(taken, orders.routes_taken()) != *taken && self.lines.len() < MAX_ROUTES {
                let stride = orders.route(fleet.up()).count().div_ceil(MAX_POINTS_OF_A_ROUTE).max(1);
                self.lines.push((index, orders.route(fleet.up()).step_by(stride).collect()));
            }
        }
    }

    pub fn draw(&self, svg: &mut Svg, map: &Map, simulation: &Simulation) {
        if let Some((_, mesh)) = simulation.fleet().navmeshes().next() {
            svg.add(format_args!("<g fill='none' stroke='#4c9a6a' stroke-opacity='0.3' stroke-width='0.5'>\n"));
            for polygon in mesh.polygons().take(MAX_DRAWN_POLYGONS) {
                svg.shape("polygon", polygon.outline().iter().map(|&corner| map.pixel(corner)), "");
            }
            svg.add(format_args!("</g>\n"));
        }
        for (car, line) in &self.lines {
            let style = format!("fill='none' stroke='{}' stroke-dasharray='5 4'", SERIES[*car]);
            svg.shape("polyline", line.iter().map(|&point| map.pixel(point)), &style);
        }
    }
}
