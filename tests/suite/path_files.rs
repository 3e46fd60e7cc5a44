//! Path files as people save them.

use approx::assert_abs_diff_eq;
use wheelman::{Path, PathShape, Up, Waypoint};

const CLEAN: &str = "x,y\n0,0\n1200.5,-2.25\n30,40\n";
const SQUARE: &str = "v 0 0 0\nv 10 0 0\nv 10 1 10\nv 0 1 10\n";

fn read(name: &str, text: &str) -> Path {
    Path::from_bytes(name, text.as_bytes(), Up::Y).unwrap_or_else(|error| panic!("{error} in {text:?}"))
}

fn points(path: &Path) -> Vec<[f32; 3]> {
    path.waypoints().iter().map(|waypoint| waypoint.position().into()).collect()
}

fn assert_refused(name: &str, text: &str, words: &str) {
    let said = Path::from_bytes(name, text.as_bytes(), Up::Y).expect_err(text).to_string();
    assert!(said.starts_with(name) && said.contains(words), "{said} for {text:?}");
}

#[test]
fn a_top_down_table_keeps_left_on_the_left() {
    assert_eq!(points(&read("a.csv", CLEAN)), [[0.0, 0.0, 0.0], [1200.5, 0.0, 2.25], [30.0, 0.0, -40.0]]);
    let z_up = Path::from_bytes("a.csv", CLEAN.as_bytes(), Up::Z).unwrap();
    assert_eq!(points(&z_up)[2], [30.0, 40.0, 0.0]);
    assert_eq!(z_up.reoriented(Up::Z, Up::Y).unwrap(), read("a.csv", CLEAN));
}

#[test]
fn every_spelling_of_a_table_gives_the_same_path() {
    for text in [
        "0,0\n1200.5,-2.25\n30,40",
        "\u{feff}x,y\r\n0,0\r\n1200.5,-2.25\r\n30,40\r\n\u{1a}",
        "x,y\r0,0\r1200.5,-2.25\r30,40\r",
        "sep=;\nx;y\n0;0\n1200,5;-2,25\n30;40\n;\n",
        "0;0\n1.200,5;−2,25\n30;40\n",
        "x\ty\n0\t0\n1 200,5\t-2,25\n30\t40\n",
        "x,y\n0,0\n\"1,200.5\",-2.25\n30,40\n",
        "\"X\", \"Y\"\n\"0\", \"0\"\n\"1200.5\", \"-2.25\"\n\"30\", \"40\"\n",
        "Oval, second draft\n\nx,y\n0,0\n\n1200.5,-2.25\n,\n30,40\n",
        "Oval, second draft\n0,0\n1200.5,-2.25\n30,40\n",
        "Our x y data\n12,2024\ny,x\n0,0\n-2.25,1200.5\n40,30\n",
        "# id\n# s_m; x_m; y_m; vx_mps\n0;0;0;8\n1;1200.5;-2.25;8\n2;30;40;8\n",
        "# x,y\n0.0e+00 0.0e+00\n1.2005e+03   -2.25\n  30 40 # end\n",
        ",X (m),Y [m],note\n0,0,0,\"two\nlines\"\n1,1200.5,-2.25\n2,+30,40,5\" kerb\n",
        "#,x,y\n1,0,0\n2,1200.5,-2.25\n3,30,40\n",
        "x,y\n0,0 # start, slowly\n# the far end\n1200.5,-2.25\nx,y\n30,40,\n",
        "x,y\ncm,cm\n0,0\n120050,-225\n3000,4000\n",
        "x_mm|y_mm\n0|0\n1200500|-2250\n30000|40000\n",
        "x,y,z\n0,0,0\n1200.5,0,2.25\n30,0,-40\n",
        "name,x,y\n#1,0,0\n#2,1200.5,-2.25\n#3,30,40\n",
        "name,x,y\n/a/1,0,0\n# b,5,5\n//c,5,5\n\"#2\",1200.5,-2.25\n/a/3,30,40\n",
        "x,y\n0,0\n# bend,\"in\n1200.5,-2.25\n# bend,\"out\n30,40\n",
        "name,x,y\na,0,0\nb,1200.5,-2.25\nc,30,40\nTotal,1230.5,37.75\nAverage,,12.6\n",
        "\"x\n(m)\",\"y\n(m)\"\n0,0\n1200.5,-2.25\n30,40\n",
        "x,z\n0,0\n1200.5,2.25\n30,-40\n",
    ] {
        assert_eq!(read("a.csv", text), read("a.csv", CLEAN), "{text:?}");
        assert_eq!(read("a.txt", text), read("a.csv", CLEAN), "{text:?}");
    }
}

#[test]
fn every_encoding_gives_the_same_path() {
    let wide = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<u8>>();
    let marked = format!("\u{feff}{CLEAN}");
    for bytes in [
        wide(&marked, u16::to_le_bytes),
        wide(&marked, u16::to_be_bytes),
        wide(CLEAN, u16::to_le_bytes),
        wide(CLEAN, u16::to_be_bytes),
        [b"N\xFCrburgring\n", CLEAN.as_bytes()].concat(),
    ] {
        assert_eq!(Path::from_bytes("a.csv", &bytes, Up::Y).unwrap(), read("a.csv", CLEAN));
    }
}

#[test]
fn optional_columns_give_heights_edges_limits_and_waits() {
    let text = "x_m,y_m,z_m,w_tr_right_m,w_tr_left_m,Speed limit (km/h),wait\n0,0,1,2,3,36,0\n9,5,2,2,4,,1.5\n";
    let path = read("a.csv", text);
    let [first, second] = path.waypoints() else { panic!("{path:?}") };
    assert_eq!((first.edges(), first.wait()), (Some((3.0, 2.0)), None));
    assert_abs_diff_eq!(first.speed_limit().unwrap(), 10.0);
    assert_eq!(*second, Waypoint::new([9.0, 2.0, -5.0]).with_edges(4.0, 2.0).with_wait(1.5));
    assert_eq!(read("a.csv", "x,y,width\n0,0,6\n9,0,6").waypoints()[0].edges(), Some((3.0, 3.0)));
}

#[test]
fn columns_mark_jumps_and_bar_respawning() {
    let path = read("a.csv", "x;y;Jump;No respawn\n0;0;;x\n9;0;TRUE;0\n20;0;no;1,0\n");
    let flags: Vec<_> = path.waypoints().iter().map(|point| (point.jump(), point.no_respawn())).collect();
    assert_eq!(flags, [(false, true), (true, false), (false, true)]);
    assert_refused("a.csv", "x,y,jump\n0,0,0\n9,0,maybe\n", "line 3: column \"jump\"");
}

#[test]
fn bad_tables_are_refused_with_line_and_cause() {
    for (text, words) in [
        ("", "has no points"),
        ("x,y\n1,2\n", "two different points"),
        ("x,y\n0,0\n\n\n10,NaN\n", "line 5: column \"y\": \"NaN\" is not a number"),
        ("title\nx,y\n0,0\n10,0\n20,five", "line 5: column \"y\": \"five\""),
        ("x,y\n0,zero\n1,1\n2,2\n", "line 2"),
        ("0,zero\n1,1\n2,2\n", "line 1"),
        ("x,y\n0,0\n5\n9,9\n", "line 3"),
        ("x,y\n0,0\n#REF!,1\n9,9\n", "line 3"),
        ("x,y\n0,0\n1e30,1\n", "line 3: position"),
        ("x,y\n0,5,1,5\n2,5,3,5\n", "line 2: has 4 cells for 2 columns"),
        ("x;y\n0.5;0\n1,234;0\n", "line 3: column \"x\": \"1,234\" is ambiguous"),
        ("0,0,0\n1,0,1\n", "3 columns and no names"),
        ("u,v\n45.1,9.2\n45.2,9.3\n", "line 1"),
        ("x,y,x\n0,0,0\n1,1,1\n", "mean the same"),
        ("x,y,w_tr_left_m\n0,0,1\n1,1,1\n", "one edge only"),
        ("x,y,speed_limit_knots\n0,0,1\n1,1,1\n", "unknown unit"),
        ("x,y,speed_limit\n0,0,1\n1,1,-1\n", "line 3: speed limit"),
        ("x,y,note\n0,0\n1,1,\"oops\n2,2\n", "line 3: has a quotation mark"),
        ("name,x,y\na,0,0\n#b,5,5\nc,9,0\n", "line 3: may be a comment or a point"),
        ("x,y\n0,0\n# \"a,\"b\n# ,\"c\n1,one\n", "line 5"),
        ("x,y\n10,0\n20,5\n30,0\n40,5\n50,0\n150,10\n", "line 7: holds the totals"),
        ("name,x,y\na,0,0\nSum,5,5\nc,9,0\n", "line 4: is a point below a row of totals"),
        ("x,y\n0,0\n500,0\n\"1,000\",0\n", "line 4: \"1,000\" may be thousands"),
        ("x;y\n0;0\n500;0\n1.000;0\n", "line 4: \"1.000\" may be thousands"),
        ("x;y\n0;0\n1.000;0\n1.000;1.000\n", "line 3: \"1.000\" may be thousands"),
        ("x\ty\n0\t0\n500\t0\n1.200\t0\n", "line 4: \"1.200\" may be thousands"),
        ("x,y,z\n13.405,52.52,30\n13.406,52.521,32\n13.408,52.5215,35\n", "degrees"),
        ("x,y\n9.2,45.1\n9.201,45.1\n9.202,45.101\n", "degrees"),
        ("x,y,z\n9.2,45.1,80\n9.201,45.1,82\n9.202,45.101,81\n", "degrees"),
        ("PK\u{3}\u{4}\0\0x", "is not text"),
    ] {
        assert_refused("a.csv", text, words);
    }
    assert!(Path::load("gone/away.csv").unwrap_err().to_string().contains("away.csv"));
}

#[test]
fn three_decimals_are_no_thousands_where_the_table_shows_it() {
    for text in ["x;y\n1,000;2,000\n12,500;2,000\n", "x\ty\n1,000\t2\n12,5\t2\n", "x,y\n1.000,2\n12.500,2\n"] {
        assert_eq!(points(&read("a.csv", text)), [[1.0, 0.0, -2.0], [12.5, 0.0, -2.0]], "{text:?}");
    }
}

#[test]
fn a_path_on_its_side_is_told_from_a_ramp() {
    let check =
        |rows: &str| read("a.csv", &format!("x,y,z\n{rows}")).check_up(Up::Y).map_err(|error| error.to_string());
    for rows in ["0,0,0\n40,0,0\n40,30,0\n", "500,300,42\n520,315,42.2\n560,305,42.6\n"] {
        assert!(check(rows).unwrap_err().contains("Z up"), "{rows}");
    }
    for rows in ["0,0,0\n30,20,0\n", "0,0,0\n40,4,1\n80,0,0\n", "0,0,0\n30,18,0\n30,30,25\n"] {
        assert_eq!(check(rows), Ok(()), "{rows}");
    }
}

#[test]
fn obj_edges_give_order_and_shape() {
    let corners = points(&read("a.obj", SQUARE));
    assert_eq!(corners[2], [10.0, 1.0, 10.0]);
    for (lines, order, shape) in [
        ("", vec![0, 1, 2, 3], PathShape::Open),
        ("l 1 2\nl 2 3\nl 3 4\nl 4 1\n", vec![0, 1, 2, 3], PathShape::Loop),
        ("l 4 3\nl 2 1\nl 1 4\nl 2 3\nl 3 2\n", vec![0, 1, 2, 3], PathShape::Loop),
        ("l 4 1\nl 2 3\nl 1 3\n", vec![1, 2, 0, 3], PathShape::Open),
        ("l 4/1 3/2 \\\n 2/3 # back\n", vec![3, 2, 1], PathShape::Open),
        ("v 0 0 0\nl 1 2 3 4 5\n", vec![0, 1, 2, 3], PathShape::Loop),
        ("l -4 -2 -1 -4\n", vec![0, 2, 3], PathShape::Loop),
    ] {
        for name in ["a.OBJ", "asset"] {
            let path = read(name, &format!("# Blender\nmtllib a.mtl\no Path\n{SQUARE}vn 0 1 0\n{lines}"));
            assert_eq!(points(&path), order.iter().map(|&index| corners[index]).collect::<Vec<_>>(), "{lines}");
            assert_eq!(path.shape(), shape, "{lines}");
        }
    }
}

#[test]
fn bad_obj_files_are_refused_with_line_and_cause() {
    for (lines, words) in [
        ("l 1 9\n", "line 5: there is no vertex 9"),
        ("l 0 1\n", "line 5"),
        ("l -9 1\n", "line 5"),
        ("v 1 2\n", "line 5: a vertex needs"),
        ("v 1 inf 2\n", "not a number"),
        ("l 1 2\nl 1 3\nl 1 4\n", "line 7: the line branches at vertex 1"),
        ("l 1 2\nl 3 4\n", "more than one line"),
        ("f 1 2 3\n", "is a surface"),
        ("surf 0 1 0 1 1 2 3 4\n", "line 5: this is a NURBS surface"),
    ] {
        assert_refused("a.obj", &format!("{SQUARE}{lines}"), words);
    }
}

#[test]
fn a_saved_path_loads_back_whole() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(3));
    for (name, shape) in [("a.toml", PathShape::Open), ("b.toml", PathShape::Loop), ("c", PathShape::ThereAndBack)] {
        let waypoints = (0..50).map(|index| {
            let point = Waypoint::new([0; 3].map(|_| 1000.0 * (rng.f32() - 0.5)));
            let (point, extra) = (point.with_jump(index % 5 == 0).with_no_respawn(index % 7 == 0), 0.1 + rng.f32());
            [point, point.with_edges(extra, 2.0), point.with_speed_limit(extra), point.with_wait(extra)][index % 4]
        });
        let path = Path::from_waypoints(waypoints).unwrap().with_shape(shape);
        path.save(folder.path().join(name)).unwrap();
        assert_eq!(Path::load(folder.path().join(name)).unwrap(), path);
        assert_eq!(postcard::from_bytes::<Path>(&postcard::to_stdvec(&path).unwrap()).unwrap(), path);
    }
}

#[test]
fn saving_never_spoils_a_table() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("track.csv");
    std::fs::write(&file, CLEAN).unwrap();
    assert!(Path::load(&file).unwrap().save(&file).unwrap_err().to_string().contains(".toml"));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), CLEAN);
}

#[test]
fn saved_paths_are_checked() {
    assert_refused("a.toml", "version = 7\nwaypoints = []", "version 7");
    assert_refused("a.toml", "version = 1\nwaypoints = [{ at = [0, 0, 0] }, { at = [nan, 0, 0] }]", "waypoint 1");
    assert_refused("a.toml", "version = 1\nwaypoints = [{ at = [0, 0] }]", "line 2: waypoints[0].at");
}

#[test]
fn mangled_files_give_a_sound_path_or_an_error_that_names_them() {
    let obj = format!("{SQUARE}l 1 2\nl 3 2\nl 3 4\nl 4 1\n");
    let samples = [
        ("a.csv", "title\n# x_m;y_m;width;wait\n0;0;4;0\n\"10,5\";0;4;2\n20;9;5;\n"),
        ("a.csv", "0,0\n10,0\n20,9\n"),
        ("a.obj", &obj),
        ("a.toml", "version = 1\nshape = \"loop\"\nwaypoints = [{ at = [0, 0, 0] }, { at = [9, 0, 0], wait = 1 }]"),
    ];
    let splinters = ["\n", "\r", ",", ";", "\"", "-", ".", "#", " ", "\\", "0", "1e39", "nan", "é", "−", "x", "l 1 1"];
    let (mut rng, mut loaded) = (fastrand::Rng::with_seed(4), 0);
    for round in 0..std::env::var("WHEELMAN_SEEDS").map_or(6000, |seeds| seeds.parse().unwrap()) {
        let (name, sample) = samples[round % samples.len()];
        let mut bytes = sample.as_bytes().to_vec();
        for _ in 0..rng.usize(1..5) {
            let at = rng.usize(..bytes.len());
            match rng.u8(..4) {
                0 => bytes[at] = rng.u8(..),
                1 => drop(bytes.remove(at)),
                _ => drop(bytes.splice(at..at, splinters[rng.usize(..splinters.len())].bytes())),
            }
        }
        match Path::from_bytes(name, &bytes, Up::Y) {
            Ok(path) => {
                assert!(path.length().is_finite() && path.length() > 0.0);
                loaded += 1;
            }
            Err(error) => assert!(error.to_string().starts_with(name), "{error}"),
        }
    }
    assert!(loaded > 300, "only {loaded} reached the end of a parser");
}
