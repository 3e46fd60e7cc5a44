use wheelman::rapier::Car;
use wheelman::*;

use super::up;
use crate::rig::Rig;

const RADIUS: f32 = 60.0;

/// The speed on a ring that is banked by so many degrees, after a lap.
fn speed_round(degrees: f32, is_stated: bool) -> f32 {
    let (bank, mut rig) = (degrees.to_radians(), Rig::bare());
    let place = |index: usize, out: f32| {
        let (sin, cos) = (index as f32 * std::f32::consts::TAU / 180.0).sin_cos();
        up((RADIUS + out) * sin, RADIUS - (RADIUS + out) * cos, out * bank.tan())
    };
    rig.ribbon((0..=180).map(|index| [place(index, -7.0), place(index, 7.0)]));
    let waypoint = |index| Waypoint::new(place(index, 0.0)).with_bank(if is_stated { bank } else { 0.0 });
    let path = Path::from_waypoints((0..180).step_by(3).map(waypoint)).unwrap().looped();
    let state = VehicleState::new(up(0.0, 0.0, 0.02), [1.0, 0.0, 0.0], [0.0, bank.cos(), -bank.sin()]);
    let id = rig.add(Car::sedan().in_state(state.with_velocity([15.0, 0.0, 0.0])), 60.0, FollowPath::new(path));
    rig.wait(20.0);
    assert_eq!(rig.status(id), Status::Driving, "{degrees}°");
    assert!(rig.position(id).y.abs() < 3.0, "{degrees}°: {}", rig.position(id));
    rig.speed(id)
}

#[test]
fn banking_gives_speed_whether_the_path_states_it_or_not() {
    let level = speed_round(0.0, false);
    for (degrees, is_stated, gain) in [(20.0, true, 1.25), (20.0, false, 1.2), (45.0, true, 1.4), (45.0, false, 1.3)] {
        let speed = speed_round(degrees, is_stated);
        assert!(speed > gain * level, "{degrees}°, {is_stated}: {speed} against {level}");
    }
}
