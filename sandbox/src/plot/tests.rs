//! Roads in both kinds of plot.

use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::PhysicsWorld;
use wheelman::roads::{Street, StreetPlan};
use wheelman::{Side, Up};

use super::{RunPlot, WorldPlot};
use crate::{Scenario, Simulation};

const AVENUE: &str = "version = 1
roads.streets = [{ path = [[-50, 0, 0], [50, 0, 0]], lanes = [2, 2] }]
[[cars]]
at = [-30, 0, 5.25]
drive.roam = {}
";

#[test]
fn a_run_is_plotted_over_its_roads() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("avenue.toml");
    std::fs::write(&file, AVENUE).unwrap();
    let (mut simulation, mut plot) = (Simulation::new(Scenario::load(&file).unwrap()).unwrap(), RunPlot::new());
    plot.record(&simulation);
    simulation.step().unwrap();
    plot.record(&simulation);
    let svg = plot.to_svg(&simulation);
    let (under, rest) = svg.split_once("class='markings'").unwrap();
    let (paint, over) = rest.split_once("</g>").unwrap();
    assert!(under.contains("class='roads'") && !under.contains("<polyline") && over.contains("<polygon"));
    // Two edges, the centre, and a broken line between the lanes of each side.
    assert_eq!((paint.matches("<polyline").count(), paint.matches("dasharray").count()), (5, 2));
}

#[test]
fn a_world_is_plotted_with_the_same_roads_whichever_way_is_up() {
    let [y_up, z_up] = [Up::Y, Up::Z].map(|up| {
        let street = Street::new([[500.0, 0.0, 0.0], [600.0, 0.0, 0.0], [600.0, 0.0, 80.0]]).unwrap();
        let roads = StreetPlan::new(Side::Right).with_street(street).build().unwrap();
        let (mut fleet, mut plot) = (Fleet::new(), WorldPlot::default());
        fleet.set_up(up);
        fleet.set_roads(roads.with_up(up));
        plot.record(&PhysicsWorld::new(), &fleet);
        plot.to_svg("bend", |_| String::new())
    });
    assert_eq!(y_up, z_up);
    let surface = y_up.split_once("class='roads'").unwrap().1.split('\'').nth(3).unwrap();
    let mut pixels = surface.split(['M', ' ', 'z']).filter_map(|number| number.parse::<f32>().ok()).peekable();
    assert!(pixels.peek().is_some() && pixels.all(|pixel| (0.0..super::page::PAGE_WIDTH).contains(&pixel)));
}
