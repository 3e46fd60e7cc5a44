//! SUMO's and OpenDRIVE's files, with the traps that real ones have.

use super::*;

fn read(name: &str, text: &str) -> wheelman::Result<RoadNetwork> {
    RoadNetwork::from_bytes(name, text.as_bytes())
}

fn on(roads: RoadNetwork) -> Rig {
    let mut rig = Rig::new();
    rig.fleet.set_roads(roads);
    rig
}

/// A light, a scrap of an edge, and a street whose lanes a bus lane parts; all `east` metres from the origin.
fn sumo(east: f64) -> String {
    let edge = |id: &str, more: &str, lanes: &[(&str, [f64; 4])]| {
        let lanes = lanes.iter().enumerate().map(|(index, (class, [x0, y0, x1, y1]))| {
            let shape = format!("{},{y0} {},{y1}", x0 + east, x1 + east);
            format!(r#"<lane id="{id}_{index}" index="{index}" speed="13.89" length="1" {class} shape="{shape}"/>"#)
        });
        format!("<edge id=\"{id}\" {more}>\n{}\n</edge>\n", lanes.collect::<String>())
    };
    let link = |from: &str, lane: u32, to: &str, more: &str| {
        format!(
            "<connection from=\"{from}\" to=\"{to}\" fromLane=\"{lane}\" toLane=\"0\" dir=\"s\" state=\"M\" {more}/>\n"
        )
    };
    let parted =
        [("", [75.0, 0.0, 110.0, 0.0]), (r#"allow="bus""#, [75.0, 3.2, 110.0, 3.2]), ("", [75.0, 6.4, 110.0, 6.4])];
    [
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<net version=\"1.20\">\n".into(),
        edge(":j_0", r#"function="internal""#, &[("", [50.0, 0.0, 58.0, 0.0])]),
        edge(":j_c0", r#"function="crossing""#, &[(r#"allow="pedestrian""#, [52.0, -3.0, 52.0, 3.0])]),
        edge("in", r#"to="j""#, &[("", [0.0, 0.0, 50.0, 0.0])]),
        edge("scrap", r#"to="k""#, &[("", [58.0, 0.0, 58.1, 0.0])]),
        edge("parted", r#"to="l""#, &parted),
        edge("out", r#"to="m""#, &[("", [118.0, 14.0, 118.0, 70.0])]),
        r#"<tlLogic id="j" type="actuated" offset="4"><phase duration="8" state="r"/><phase duration="30" state="G"/></tlLogic>"#.into(),
        link("in", 0, "scrap", r#"via=":j_0_0" tl="j" linkIndex="0""#),
        link("scrap", 0, "parted", ""),
        link("parted", 2, "out", ""),
        "</net>\n".into(),
    ]
    .concat()
}

#[test]
fn a_sumo_network_is_driven_under_its_lights_even_far_from_the_origin() {
    for east in [0.0, 452_000.0] {
        let roads = read("town.net.xml", &sumo(east)).unwrap();
        assert_eq!((roads.origin(), roads.lanes().filter(|lane| !lane.is_turn()).count()), ([east, 0.0, 0.0], 5));
        assert!(roads.markings().iter().any(|paint| paint.kind == MarkingKind::Crossing));
        let mut rig = on(roads);
        let car = rig.sedan((10.0, 0.0), travel(118.0, 60.0));
        rig.wait(11.9);
        assert!((44.0..47.9).contains(&rig.position(car).x));
        rig.see_home(car, 25.0);
    }
}

#[test]
fn cars_that_meet_in_a_lane_used_both_ways_get_by() {
    let edge = |id: &str, [from, to]: [i32; 2], kerb: f32| {
        let lane =
            |index, y| format!(r#"<lane id="{id}{index}" index="{index}" speed="9" shape="{from},{y} {to},{y}"/>"#);
        format!(r#"<edge id="{id}">{}{}</edge>"#, lane(0, kerb), lane(1, 0.0))
    };
    let mut rig =
        on(read("both.net.xml", &format!("<net>{}{}</net>", edge("a", [0, 200], -3.2), edge("b", [200, 0], 3.2)))
            .unwrap());
    rig.add(Car::sedan().at(at(80.0, 0.0)), 40.0, travel(180.0, -3.2));
    rig.add(Car::sedan().at(at(120.0, 0.0)).heading(std::f32::consts::PI), 40.0, travel(20.0, 3.2));
    rig.run(40.0);
    rig.assert_clean();
}

/// Two roads that run on from one another, the second round a bend and up a hill.
fn opendrive(east: f64, rule: &str) -> String {
    let road = |id: u32, link: &str, (x, shape, climb): (f64, &str, f32), way: &str| {
        let lane = |lane: i32| {
            format!(
                r#"<lane id="{lane}" type="driving"><link><{way} id="{lane}"/></link><width sOffset="0" a="3.5" b="0" c="0" d="0"/></lane>"#
            )
        };
        format!(
            r#"<road id="{id}" length="80" junction="-1" rule="{rule}"><link>{link}</link>
<type s="0" type="town"><speed max="36" unit="km/h"/></type>
<planView><geometry s="0" x="{}" y="0" hdg="0" length="80">{shape}</geometry></planView>
<elevationProfile><elevation s="0" a="0" b="{climb}" c="0" d="0"/></elevationProfile>
<lanes><laneSection s="0"><left>{}</left><center><lane id="0" type="none"/></center><right>{}</right></laneSection></lanes></road>"#,
            x + east,
            lane(1),
            lane(-1)
        )
    };
    let first = road(
        1,
        r#"<successor elementType="road" elementId="2" contactPoint="start"/>"#,
        (0.0, "<line/>", 0.0),
        "successor",
    );
    let link = r#"<predecessor elementType="road" elementId="1" contactPoint="end"/>"#;
    let second = road(2, link, (80.0, r#"<arc curvature="0.0125"/>"#, 0.001), "predecessor");
    format!("<OpenDRIVE>\n<header revMajor=\"1\" revMinor=\"6\"/>\n{first}\n{second}\n</OpenDRIVE>")
}

#[test]
fn opendrive_is_driven_on_its_own_side_even_far_from_the_origin() {
    for (east, rule, side) in [(0.0, "RHT", -1.0), (452_000.0, "LHT", 1.0)] {
        let roads = read("road.xodr", &opendrive(east, rule)).unwrap();
        let place = roads.nearest(at(10.0, side)).unwrap();
        assert!((place.position - at(10.0, 1.75 * side)).norm() < 0.002 && place.heading.abs() < 0.01, "{place:?}");
        assert!((roads.lane(place.lane).unwrap().speed_limit() - 10.0).abs() < 0.01 && roads.origin()[0] == east);
        let mut rig = on(roads);
        let car = rig.sedan((10.0, side), travel(140.0 - 2.0 * side, 27.0 + 2.0 * side));
        rig.see_home(car, 25.0);
    }
}

#[test]
fn files_as_people_save_them_give_the_same_lanes() {
    for text in [sumo(0.0), opendrive(0.0, "RHT")] {
        let wide = Vec::from_iter(format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes));
        let windows = format!("\u{FEFF}{}\r\n<!-- end -->", text.replace('\n', "\r\n")).into_bytes();
        for bytes in [wide, windows] {
            assert_eq!(RoadNetwork::from_bytes("town", &bytes).unwrap().mesh(), read("town", &text).unwrap().mesh());
        }
    }
}

#[test]
fn a_bad_file_is_refused_with_its_name_its_line_and_the_cause() {
    let (net, road) = (sumo(0.0), opendrive(0.0, "RHT"));
    let bomb = format!("<!DOCTYPE l [<!ENTITY a \"aaaa\"><!ENTITY b \"&a;&a;&a;&a;\">]>\n{road}");
    for (text, expected) in [
        (bomb, "line 1: has a DOCTYPE"),
        (format!("<OpenDRIVE>\n{}", "<a>".repeat(100_000)), "line 2: elements nest"),
        (net[..net.len() - 8].into(), "cut short"),
        (net.replacen("13.89", "13,89", 1), "line 4: <lane>: speed: \"13,89\" is not a number"),
        (net.replacen("0,0 50,0", "0,0 NaN,0", 1), "shape: \"NaN\""),
        (net.replace("state=\"r\"", "state=\"q\""), "'q' is not a light"),
        (net.replace("to=\"out\"", "to=\"lost\""), "there is no edge \"lost\""),
        (net.replace("linkIndex=\"0\"", "linkIndex=\"7\""), "names a light"),
        (road.replacen("length=\"80\"", "length=\"1e12\"", 1), "line 3: <road>: length"),
        (road.replace("driving", "sidewalk"), "no lane that a car may use"),
        ("<osm/>".into(), "netconvert"),
        ("<routes/>".into(), "<routes>"),
    ] {
        let error = read("town.xml", &text).unwrap_err().to_string();
        assert!(error.starts_with("town.xml") && error.contains(expected), "{expected}: {error}");
    }
    assert!(RoadNetwork::from_bytes("town.net.xml.gz", &[0x1F, 0x8B, 8]).unwrap_err().to_string().contains("gunzip"));
}

#[test]
fn no_damage_to_a_file_panics() {
    let mut rng = fastrand::Rng::with_seed(6);
    for text in [sumo(0.0), opendrive(0.0, "RHT")] {
        let parts = Vec::from_iter(text.split('"'));
        let refused = (0..400).filter(|_| {
            let mut parts = parts.clone();
            for _ in 0..rng.usize(1..4) {
                let (place, other) = (rng.usize(..parts.len() / 2), parts[2 * rng.usize(..parts.len() / 2) + 1]);
                parts[2 * place + 1] =
                    rng.choice(["", "0", "-1", "1e30", "1e-30", "0,0", "4294967295", other]).unwrap();
            }
            read("town.xml", &parts.join("\"")).map(|roads| (roads.mesh(), roads.markings())).is_err()
        });
        assert!((40..390).contains(&refused.count()));
    }
}
