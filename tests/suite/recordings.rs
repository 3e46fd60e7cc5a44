//! GPX, and tables of latitudes and longitudes.

use wheelman::world::GeoOrigin;
use wheelman::{Path, Point, Up};

/// At 45° north, a thousandth of a degree is this many metres northwards, and eastwards.
const NORTH: f32 = 111.132;
const EAST: f32 = 78.847;

fn read(name: &str, text: &str) -> wheelman::Result<Path> {
    Path::from_bytes(name, text.as_bytes(), Up::Y)
}

#[track_caller]
fn assert_at(path: &Path, index: usize, at: [f32; 3]) {
    let found = path.waypoints()[index].position();
    assert!((found - Point::from(at)).norm() < 0.01, "{found}");
}

#[test]
fn degrees_become_metres_east_and_north_of_the_first_point() {
    let gpx = r#"<?xml version="1.0"?><gpx xmlns="http://www.topografix.com/GPX/1/1">
        <wpt lat="1" lon="1"><ele>900</ele></wpt>
        <trk><trkseg><trkpt lat="45" lon="9"><ele> 120 </ele></trkpt><trkpt lon="9" lat="45.001"><time/><ele>123</ele></trkpt>
        </trkseg><trkseg><trkpt lat="45.001" lon="9.001"/></trkseg></trk></gpx>"#;
    let files = [
        ("lap.gpx", gpx),
        ("lap.csv", "time,Latitude (deg),Longitude (deg),Altitude (m)\n0,45,9,120\n1,45.001,9,123\n2,45.001,9.001,\n"),
        ("lap.csv", "lng;lat;z\n9,0000;45,0000;120\n9,0000;45,0010;123\n9,0010;45,0010;123\n"),
    ];
    for (name, text) in files {
        let path = read(name, text).unwrap();
        assert_at(&path, 0, [0.0; 3]);
        assert_at(&path, 1, [0.0, 3.0, -NORTH]);
        assert_at(&path, 2, [EAST, 3.0, -NORTH]);
    }
}

#[test]
fn a_recording_may_cross_the_date_line() {
    assert_at(&read("a.csv", "lat,lon\n45,179.9995\n45,-179.9995\n").unwrap(), 1, [EAST, 0.0, 0.0]);
}

#[test]
fn recordings_share_an_origin_that_is_given() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.csv");
    std::fs::write(&file, "lat,lon,alt\n45.001,9,123\n45.002,9,123\n").unwrap();
    assert_at(&GeoOrigin::new(45.0, 9.0, 100.0).load_path(file, Up::Z).unwrap(), 0, [0.0, NORTH, 23.0]);
}

#[test]
fn a_table_that_has_metres_too_is_read_by_those() {
    assert_at(&read("a.csv", "lat,lon,x,y\n45,9,1,2\n45.001,9,30,40\n").unwrap(), 1, [30.0, 0.0, -40.0]);
}

#[test]
fn a_recording_that_cannot_be_used_says_where_and_why() {
    let track = r#"<trk><trkseg><trkpt lat="45" lon="9"/><trkpt lat="45.1" lon="9"/></trkseg></trk>"#;
    let cases = [
        ("a.csv", "lat,lon\n45,9\n0,0\n".into(), "line 3: is 4", "no fix"),
        ("a.csv", "lat,lon\n4530.5,912.2\n".into(), "line 2", "decimal degrees"),
        ("a.gpx", format!("<gpx>{track}\n{track}</gpx>"), "line 2", "second track"),
        ("a.gpx", r#"<gpx><rte><rtept lat="north" lon="9"/></rte></gpx>"#.into(), "line 1", "not a number"),
        ("a.kml", "<?xml version='1.0'?><kml></kml>".into(), "<kml>", "as GPX"),
    ];
    for (name, text, place, cause) in cases {
        let error = read(name, &text).unwrap_err().to_string();
        assert!(error.contains(place) && error.contains(cause), "{error}");
    }
}
