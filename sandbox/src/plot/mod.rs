//! Drawings of runs and of curves, as SVG.

mod chart;
mod curves;
mod map;
mod roads;
mod routes;
mod svg;
#[cfg(test)]
mod tests;
mod thumbnail;
mod world;

use chart::Chart;
#[cfg(feature = "viewer")]
pub(crate) use chart::ticks;
pub use curves::curve_plot;
use map::Map;
#[cfg(feature = "viewer")]
pub(crate) use roads::{dashes, is_centre};
use routes::Routes;
pub(crate) use svg::label;
use svg::{Frame, SERIES, Svg};
use wheelman::Point;
pub(crate) use world::WorldPlot;

use crate::simulation::{Presence, Simulation};

/// The most samples kept of all cars together, and the least and most of one car.
const SAMPLES_IN_ALL: usize = 200_000;
const SAMPLES_OF_A_CAR: [usize; 2] = [8, 4000];
/// In pixels.
const PAGE_WIDTH: f32 = 1200.0;
const MARGIN: f32 = 56.0;
const CHART_HEIGHT: f32 = 120.0;
const CHART_GAP: f32 = 54.0;
const LEGEND_COLUMNS: usize = 3;

#[derive(Clone, Copy, Debug)]
struct Sample {
    time: f32,
    at: Point,
    speed: f32,
    steer: f32,
    /// Throttle above zero, and brake below.
    pedal: f32,
}

/// Gathers a run, in bounded memory, and draws it.
#[derive(Clone, Debug, Default)]
pub struct RunPlot {
    tracks: Vec<Vec<Sample>>,
    /// How often every other sample has been dropped to make room.
    halvings: u32,
    routes: Routes,
}

impl RunPlot {
    /// A plot of nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Notes the cars. Call it at time 0 and after each step.
    pub fn record(&mut self, simulation: &Simulation) {
        let (cars, time) = (simulation.cars(), simulation.time() as f32);
        self.routes.record(simulation);
        let is_due = simulation.steps().trailing_zeros() >= self.halvings || simulation.is_over();
        self.tracks.resize(cars.len(), Vec::new());
        for (car, track) in cars.iter().zip(&mut self.tracks) {
            if car.presence == Presence::Leaving || (is_due && car.presence == Presence::Here) {
                let (state, controls) = (car.state(), car.controls());
                let (steer, pedal) = (controls.steer(), controls.throttle().abs() - controls.brake());
                track.push(Sample { time, at: state.position(), speed: state.speed(), steer, pedal });
            }
        }
        let room = (SAMPLES_IN_ALL / cars.len().max(1)).clamp(SAMPLES_OF_A_CAR[0], SAMPLES_OF_A_CAR[1]);
        if is_due && self.tracks.iter().any(|track| track.len() > room) {
            self.halvings += 1;
            for track in &mut self.tracks {
                let kept = track.iter().enumerate().filter(|(index, _)| index % 2 == 0 || index + 1 == track.len());
                *track = kept.map(|(_, sample)| *sample).collect();
            }
        }
    }

    /// The scene with the driven lines coloured by speed, then the first eight cars' speed, steering and pedals.
    pub fn to_svg(&self, simulation: &Simulation) -> String {
        let (scenario, cars, mut svg) = (simulation.scenario(), simulation.cars(), Svg::default());
        let samples = || self.tracks.iter().flatten();
        let top_speed = samples().map(|sample| sample.speed.abs()).fold(1.0, f32::max);
        let page = Frame { left: MARGIN, top: 60.0, width: PAGE_WIDTH - 2.0 * MARGIN, height: CHART_HEIGHT };

        svg.title([page.left, 40.0], &scenario.file.file_name().unwrap_or_default().to_string_lossy());
        let count = if cars.len() == 1 { "1 car".into() } else { format!("{} cars", cars.len()) };
        svg.note([page.right(), 40.0], &format!("{count}, {:.1} s", simulation.time()), "end");
        let map = Map::fitting(scenario.places().chain(samples().map(|sample| sample.at)), page);
        map.draw(&mut svg, simulation, &self.tracks, &self.routes, top_speed);

        let entries = cars.iter().map(|car| {
            let when = car.finished_at().map(|time| format!(" at {time:.1} s")).unwrap_or_default();
            format!("{}: {}{when}", label(car.name()), car.status_word())
        });
        let top = draw_legend(&mut svg, page, map.frame.bottom(), entries);
        let bottom = draw_charts(&mut svg, Frame { top, ..page }, &self.tracks, simulation.time() as f32, top_speed);
        svg.finish(PAGE_WIDTH, bottom + MARGIN)
    }
}

/// The first eight cars' entries, under the map and its scales. Returns where they end.
fn draw_legend(svg: &mut Svg, page: Frame, map_bottom: f32, entries: impl Iterator<Item = String>) -> f32 {
    let mut bottom = map_bottom + 50.0;
    for (index, (text, colour)) in entries.zip(SERIES).enumerate() {
        let column = index % LEGEND_COLUMNS;
        bottom += if column == 0 { 20.0 } else { 0.0 };
        svg.entry([page.left + page.width * column as f32 / LEGEND_COLUMNS as f32, bottom], colour, &text);
    }
    bottom
}

/// Speed, steering and pedals, from the top of `page` down. Returns where they end.
fn draw_charts(svg: &mut Svg, page: Frame, tracks: &[Vec<Sample>], time: f32, top_speed: f32) -> f32 {
    let slowest = tracks.iter().flatten().map(|sample| sample.speed).fold(0.0, f32::min);
    let mut bottom = page.top;
    let mut chart = |title: &str, across_title: &str, range: [f32; 2], value: fn(&Sample) -> f32| {
        let frame = Frame { top: bottom + CHART_GAP, ..page };
        let chart = Chart { frame, ranges: [[0.0, time.max(1.0)], range] };
        chart.draw_axes(svg, title, across_title);
        for (track, colour) in tracks.iter().zip(SERIES) {
            svg.line(track.iter().map(|sample| chart.pixel(sample.time, value(sample))), colour, 1.4);
        }
        bottom = frame.bottom();
    };
    chart("Speed, m/s", "", [slowest, 1.05 * top_speed], |sample| sample.speed);
    chart("Steering: left is up", "", [-1.0, 1.0], |sample| sample.steer);
    chart("Pedals: throttle is up, brake is down", "Time, s", [-1.0, 1.0], |sample| sample.pedal);
    bottom
}
