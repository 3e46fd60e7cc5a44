//! The viewer without its window: the real panels, fed pointer events, over a real simulation.

use std::path::{Path as FileName, PathBuf};

use kiss3d::egui::{Context, Event, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2, vec2};
use kiss3d::glamx::Vec3;
use tempfile::TempDir;
use wheelman::{Curve, Driver, Path, Status, Tuning};

use super::edits::{Edits, Setup, path_of};
use super::files::{Kind, Watch};
use super::scenario::Live;
use super::session::{Held, Session, Tool};
use super::ui;

const BEND: &str = "version = 1
[[cars]]
name = 'red'
at = [0, 0, 0]
max_speed = 8
curve = 'own.toml'
drive.follow.path = [[0, 0, 0], [30, 0, 0], [30, 0, -30]]
";

struct Desk {
    folder: TempDir,
    live: Live,
    session: Session,
    context: Context,
    seconds: f64,
}

impl Desk {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Curve::new([(0.0, 0.0), (1.0, 1.0)]).unwrap().save(folder.path().join("own.toml")).unwrap();
        std::fs::write(folder.path().join("bend.toml"), BEND).unwrap();
        let (live, mut session) =
            (Live::new(Some(&folder.path().join("bend.toml")), None, None).unwrap(), Session::default());
        live.introduce(&mut session);
        session.camera.overlook([Vec3::new(-10.0, 0.0, 10.0), Vec3::new(40.0, 0.0, -40.0)].into_iter());
        let mut desk = Self { folder, live, session, context: Context::default(), seconds: 0.0 };
        // Panels take a few frames to find their sizes.
        (0..4).for_each(|_| desk.frame(None));
        desk
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn frame(&mut self, event: Option<Event>) {
        let (world, fleet) = self.live.simulation.parts_mut();
        self.session.edits.adopt(fleet);
        self.session.keep_up(fleet);
        self.seconds += 0.02;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1280.0, 800.0)));
        let events = event.into_iter().collect();
        self.context.begin_pass(RawInput { screen_rect, time: Some(self.seconds), events, ..RawInput::default() });
        ui::show(&self.context, &mut self.session, world, fleet);
        self.context.end_pass().textures_delta.clear();
    }

    fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        let press = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        let moves = [0.3, 0.6, 1.0].map(|share| Event::PointerMoved(from.lerp(to, share)));
        let events = [Event::PointerMoved(from), press(from, true)].into_iter().chain(moves).chain([press(to, false)]);
        events.for_each(|event| self.frame(Some(event)));
        self.seconds += 1.0;
        self.frame(None);
    }

    fn click(&mut self, at: Pos2) {
        self.drag(PointerButton::Primary, at, at);
    }

    fn on_graph(&self, x: f32, y: f32) -> Pos2 {
        let frame = self.session.editors.curve.frame.unwrap();
        pos2(frame.left() + frame.width() * x / 1.15, frame.bottom() - frame.height() * y / 1.15)
    }

    fn on_ground(&self, x: f32, z: f32) -> Pos2 {
        self.session.camera.on_screen(Vec3::new(x, 0.0, z)).unwrap()
    }

    fn driver(&self) -> &Driver {
        self.session.driver(self.live.simulation.fleet()).unwrap()
    }

    fn drive(&mut self, seconds: usize) -> Vec<Vec3> {
        let step = |_| {
            self.live.simulation.step().unwrap();
            Vec3::from(self.driver().state().position().coords)
        };
        (0..60 * seconds).map(step).collect()
    }

    fn restart(&mut self) {
        self.live.restart(&mut self.session).unwrap();
        self.frame(None);
    }

    fn write(&mut self, name: &str, text: &str) {
        std::fs::write(self.file(name), text).unwrap();
        (0..2).for_each(|_| self.live.follow_files(&mut self.session, Watch::poll));
        self.frame(None);
    }

    fn save(&mut self, kind: Kind, file: &FileName) {
        self.session.slots[kind as usize].name = file.to_string_lossy().into();
        self.session.save(kind, self.live.simulation.parts_mut().1);
    }
}

#[test]
fn a_dragged_key_changes_the_driven_line_and_undo_brings_it_back() {
    let mut desk = Desk::new();
    let plain = desk.drive(8);
    desk.restart();
    desk.drag(PointerButton::Primary, desk.on_graph(1.0, 1.0), desk.on_graph(1.0, 0.4));
    assert!((desk.driver().curve().sample(1.0) - 0.4).abs() < 0.01);

    desk.restart();
    let soft = desk.drive(8);
    let widest = |line: &[Vec3]| line.iter().map(|at| at.x).fold(0.0, f32::max);
    assert!(widest(&soft) > widest(&plain) + 1.0, "{} against {}", widest(&soft), widest(&plain));

    desk.session.edits.undo(desk.live.simulation.parts_mut().1);
    assert!(!desk.session.edits.can_undo(), "a drag is one change");
    desk.restart();
    assert_eq!(desk.drive(8), plain);
    desk.session.edits.redo(desk.live.simulation.parts_mut().1);
    assert!(desk.driver().curve().sample(1.0) < 0.5);
}

#[test]
fn keys_are_added_removed_and_saved_for_the_library() {
    let mut desk = Desk::new();
    desk.click(desk.on_graph(0.5, 0.2));
    assert_eq!(desk.driver().curve().keys().len(), 3);
    desk.save(Kind::Curve, &desk.file("own.toml"));
    assert_eq!(&Curve::load(desk.file("own.toml")).unwrap(), desk.driver().curve());
    for (x, y) in [(0.5, 0.2), (1.0, 1.0)] {
        desk.drag(PointerButton::Secondary, desk.on_graph(x, y), desk.on_graph(x, y));
        assert_eq!(desk.driver().curve().keys().len(), 2, "two keys always stay");
    }
    desk.save(Kind::Tuning, &desk.file("tuning.toml"));
    assert_eq!(&Tuning::load(desk.file("tuning.toml")).unwrap(), desk.driver().tuning());
}

#[test]
fn another_file_is_not_replaced_unasked() {
    let mut desk = Desk::new();
    std::fs::write(desk.file("notes.toml"), "mine").unwrap();
    desk.save(Kind::Curve, &desk.file("notes.toml"));
    assert_eq!(std::fs::read_to_string(desk.file("notes.toml")).unwrap(), "mine");
    desk.save(Kind::Curve, &desk.file("notes.toml"));
    assert!(Curve::load(desk.file("notes.toml")).is_ok());
}

#[test]
fn files_reload_and_a_bad_one_keeps_the_last_good() {
    let mut desk = Desk::new();
    desk.drive(1);
    desk.write("own.toml", "version = 1\nkeys = [{ x = 0, y = 0 }, { x = 1, y = 0.5 }]");
    assert_eq!(desk.driver().curve().sample(1.0), 0.5);
    assert_eq!(desk.live.simulation.steps(), 60, "a curve is swapped in as the car drives");

    desk.write("own.toml", "version = 1\nkeys = [{ x = 0, y = 0 }, { x = 1, y = 7 }]");
    assert!(desk.session.error.as_ref().unwrap().contains("own.toml"));
    desk.restart();
    assert_eq!(desk.driver().curve().sample(1.0), 0.5);
    desk.write("own.toml", "version = 1\nkeys = [{ x = 0, y = 0 }, { x = 1, y = 0.75 }]");
    assert_eq!((desk.driver().curve().sample(1.0), &desk.session.error), (0.75, &None));

    desk.click(desk.on_graph(0.5, 0.2));
    desk.write("bend.toml", &BEND.replace("max_speed", "top_speed"));
    assert!(desk.session.error.as_ref().unwrap().contains("top_speed"));
    desk.write("bend.toml", &BEND.replace("[[cars]]", "[[cars]]\nat = [0, 0, 9]\n[[cars]]").replace("= 8", "= 5"));
    assert_eq!((desk.live.simulation.cars().len(), desk.driver().tuning().max_speed()), (2, 5.0));
    assert_eq!(desk.driver().curve().keys().len(), 3, "an unsaved edit stays with its car");
}

#[test]
fn a_dragged_waypoint_is_driven_to_and_saved() {
    let mut desk = Desk::new();
    desk.session.tool = Tool::Path;
    desk.drag(PointerButton::Primary, desk.on_ground(30.0, -30.0), desk.on_ground(20.0, -20.0));
    assert!(desk.drive(14).last().unwrap().distance(Vec3::new(20.0, 0.0, -20.0)) < 1.0);
    desk.save(Kind::Path, &desk.file("path.toml"));
    assert_eq!(Path::load(desk.file("path.toml")).ok().as_ref(), path_of(desk.driver()));
}

#[test]
fn clicks_send_the_car_and_drop_and_remove_blocks() {
    let mut desk = Desk::new();
    let colliders = |desk: &Desk| desk.live.simulation.world().colliders.len();
    let before = colliders(&desk);
    desk.session.tool = Tool::Obstacle;
    for count in [1, 0, 1] {
        desk.click(desk.on_ground(12.0, 0.0));
        assert_eq!(colliders(&desk), before + count);
    }
    desk.session.tool = Tool::Send;
    desk.click(desk.on_ground(28.0, 0.0));
    let line = desk.drive(15);
    assert_eq!(desk.driver().status(), Status::Arrived);
    assert!(line.last().unwrap().distance(Vec3::new(28.0, 0.0, 0.0)) < 1.0);
    assert!(line.iter().all(|at| at.distance(Vec3::new(12.0, 0.0, 0.0)) > 1.9));
    desk.session.resume_orders(desk.live.simulation.parts_mut().1);
    assert!(path_of(desk.driver()).is_some());
}

#[test]
fn the_keyboard_drives_and_gives_the_wheel_back() {
    let mut desk = Desk::new();
    desk.session.toggle_wheel(desk.live.simulation.parts_mut().1);
    for _ in 0..90 {
        desk.session.steer(desk.live.simulation.parts_mut().1, Held { left: 1.0, ahead: 1.0 }, 1.0 / 60.0);
        desk.live.simulation.step().unwrap();
    }
    assert_eq!(desk.driver().status(), Status::Manual);
    assert!(desk.driver().state().position().z < -1.0, "left of +X is -Z");
    desk.session.toggle_wheel(desk.live.simulation.parts_mut().1);
    assert_eq!(desk.driver().status(), Status::Driving);
}

#[test]
fn edits_reach_a_restarted_program() {
    let mut desk = Desk::new();
    let sharp = |_: &Driver| Setup { curve: Some(Curve::sharp()), ..Setup::default() };
    desk.session.edit(Kind::Curve, desk.live.simulation.parts_mut().1, sharp);
    let mut other = Desk::new();
    other.session.edits = Edits::from_text(&desk.session.edits.to_text());
    other.frame(None);
    assert_eq!(other.driver().curve(), &Curve::sharp());
}
