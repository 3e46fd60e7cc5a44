//! Curves: sampling, editing and files.

use approx::assert_abs_diff_eq;
use wheelman::{Curve, Interpolation, Key};

fn grid(from: f32, to: f32) -> impl Iterator<Item = f32> {
    (0..=100).map(move |i| from + (to - from) * i as f32 / 100.0)
}

fn random_curve(rng: &mut fastrand::Rng) -> Curve {
    let mut x = 0.0;
    let keys = (0..rng.usize(2..9)).map(|_| {
        x += 0.001 + rng.f32().powi(3);
        let kinds = [Interpolation::Step, Interpolation::Linear, Interpolation::Smooth, Interpolation::Smooth];
        Key::new(x, 2.0 * rng.f32() - 1.0).with_interpolation(kinds[rng.usize(..4)])
    });
    Curve::new(keys).unwrap()
}

fn refusal(text: &str) -> String {
    Curve::from_bytes("mine.toml", text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn the_default_is_exactly_the_angle_up_to_the_lock() {
    for x in grid(-3.0, 3.0) {
        assert_eq!(Curve::default().sample(x), x.clamp(-1.0, 1.0));
    }
}

#[test]
fn an_edited_default_is_no_longer_the_plain_line() {
    let mut curve = Curve::default();
    curve.add_key((2.0, 0.5)).unwrap();
    assert_eq!(curve.sample(2.0), 0.5);
    curve.remove_key(2).unwrap();
    curve.move_key(1, 0.5, 0.5).unwrap();
    assert_eq!(curve.sample(1.0), 0.5);
}

#[test]
fn presets_differ_rise_steadily_and_reach_full_lock() {
    for name in Curve::PRESETS {
        let curve = Curve::preset(name).unwrap();
        assert!(grid(0.0, 1.5).map(|x| curve.sample(x)).is_sorted(), "{name}");
        assert_eq!(curve.sample(1.5), 1.0, "{name}");
    }
    for x in grid(0.01, 0.2) {
        assert!(Curve::gentle().sample(x) < 0.75 * x && Curve::sharp().sample(x) > 1.5 * x);
    }
    assert!(Curve::preset("wild").unwrap_err().to_string().contains("gentle"));
}

#[test]
fn any_number_can_be_sampled() {
    for curve in [Curve::default(), Curve::sharp()] {
        assert_eq!(curve.sample(f32::NAN), 0.0);
        assert_eq!(curve.sample(f32::INFINITY), 1.0);
        assert_eq!(curve.sample(f32::MIN), -1.0);
    }
}

#[test]
fn curves_pass_through_their_keys_mirrored_and_never_overshoot() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let curve = random_curve(&mut rng);
        for key in curve.keys() {
            assert_abs_diff_eq!(curve.sample(key.x()), key.y(), epsilon = 1e-6);
        }
        for pair in curve.keys().windows(2) {
            let (low, high) = (pair[0].y().min(pair[1].y()), pair[0].y().max(pair[1].y()));
            for x in grid(pair[0].x(), pair[1].x()).take(100) {
                assert!((low - 1e-5..=high + 1e-5).contains(&curve.sample(x)), "{curve:?} at {x}");
                assert_eq!(curve.sample(-x), -curve.sample(x));
            }
        }
    }
}

#[test]
fn steps_hold_and_the_first_key_is_joined_to_the_origin() {
    let curve = Curve::new([Key::new(0.2, 0.4).with_interpolation(Interpolation::Step), Key::new(1.0, 1.0)]).unwrap();
    assert_eq!([0.1, 0.5, 1.0_f32.next_down(), 1.0].map(|x| curve.sample(x)), [0.2, 0.4, 0.4, 1.0]);
}

#[test]
fn tangents_hold_at_both_ends_whatever_the_next_key_is() {
    for next in [Interpolation::Step, Interpolation::Linear, Interpolation::Smooth] {
        let middle = Key::new(1.0, 0.5).with_tangents(2.0, 0.0).with_interpolation(next);
        let curve = Curve::new([Key::new(0.0, 0.0).with_tangents(0.0, 1.5), middle, Key::new(2.0, 1.0)]).unwrap();
        assert_abs_diff_eq!(curve.sample(0.001) / 0.001, 1.5, epsilon = 0.02);
        assert_abs_diff_eq!((0.5 - curve.sample(0.999)) / 0.001, 2.0, epsilon = 0.02);
    }
}

#[test]
fn edits_reorder_keys_and_leave_clones_alone() {
    let mut curve = Curve::gentle();
    assert_eq!(curve.move_key(1, 0.8, 0.7).unwrap(), 2);
    assert_eq!(curve.add_key([0.1, 0.3]).unwrap(), 1);
    assert_eq!(curve.set_key(1, Key::new(0.1, 0.2)).unwrap(), 1);
    assert_eq!(curve.remove_key(2).unwrap().x(), 0.6);
    assert_eq!(curve.keys().iter().map(Key::y).collect::<Vec<_>>(), [0.0, 0.2, 0.7, 1.0]);
    assert_eq!(Curve::gentle().keys()[1].x(), 0.2);
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut curve = Curve::default();
    for key in [(f32::NAN, 0.0), (0.5, f32::NAN), (-0.5, 0.0), (0.5, 1.5), (f32::INFINITY, 1.0), (1.0, 0.5)] {
        assert!(curve.add_key(key).is_err() && curve.move_key(0, key.0, key.1).is_err(), "{key:?}");
    }
    assert!(curve.add_key(Key::new(0.5, 0.5).with_tangents(f32::NAN, 0.0)).is_err());
    assert!(curve.remove_key(0).is_err() && curve.remove_key(7).is_err());
    assert_eq!(curve, Curve::default());
    assert!(Curve::new((0..).map(|i| (i as f32 * 0.01, 0.0))).is_err());
}

#[test]
fn files_and_serde_give_back_the_same_curve() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(2));
    let file = folder.path().join("curve.toml");
    for _ in 0..10 {
        let mut curve = random_curve(&mut rng);
        curve.add_key(Key::new(0.0, 0.0).with_tangents(rng.f32(), rng.f32())).unwrap();
        curve.save(&file).unwrap();
        assert_eq!(Curve::load(&file).unwrap(), curve);
        assert_eq!(serde_json::from_str::<Curve>(&serde_json::to_string(&curve).unwrap()).unwrap(), curve);
    }
}

#[test]
fn a_typed_file_may_be_unsorted_and_saved_by_notepad() {
    let text = "\u{feff}version = 1\r\nkeys = [{ x = 1, y = 1 }, { x = 0, y = 0 }]\r\n";
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        assert_eq!(Curve::from_bytes("mine.toml", bytes).unwrap(), Curve::new([(0.0, 0.0), (1.0, 1.0)]).unwrap());
    }
}

#[test]
fn bad_files_are_refused_with_place_and_cause() {
    for (text, words) in [
        ("keys = []", "mine.toml: has no version"),
        ("version = 2\nknots = 3", "mine.toml, line 1: version 2"),
        ("version = 1\nkeys = [\n{ x = 0, y = 0 },\n{ x = 1, z = 1 }]", "line 4: keys[1].z: unknown field `z`"),
        ("version = 1\nkeys = [{ x = 0, y = 0 }, { x = 1, y = nan }]", "mine.toml: keys[1]: y: must be from -1 to 1"),
        ("version = 1\n\nkeys = [", "mine.toml, line 3"),
    ] {
        assert!(refusal(text).contains(words), "{}", refusal(text));
    }
}
