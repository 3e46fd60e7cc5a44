//! The steering behaviours and their combinators, as they are written in scenarios.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use wheelman::chase::{Sight, Squad, Tactic};
use wheelman::*;

use super::{Drive, WrittenDrive};
use crate::error::{Checked, Place, within};
use crate::polygon::convex_pieces;
use crate::reading::{Coordinates, Files};

const MAX_DEPTH: usize = 16;
const MAX_PARTS: usize = 1000;

/// A behaviour's target, region, parts and settings, side by side in one table.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Fields(Map<String, Value>);

/// The driver of each car, by its name.
pub(crate) type Cast<'a> = HashMap<&'a str, DriverId>;

type Maker = dyn Fn(&Cast, &[Drive]) -> Checked<Box<dyn Behavior>> + Send + Sync;

/// Checked orders, which become a behaviour once the cars that they name have drivers.
#[derive(Clone)]
pub(crate) struct Steering {
    make: Arc<Maker>,
    pub parts: Vec<Drive>,
    pub places: Vec<Point>,
    /// The edge of its region, for plots.
    pub outline: Vec<Point>,
    /// It finds its way on a navmesh, if there is one.
    pub navigates: bool,
    /// It keeps company with the cars that have the same tag.
    pub flocks: bool,
}

impl std::fmt::Debug for Steering {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Steering").field("parts", &self.parts).finish_non_exhaustive()
    }
}

impl Steering {
    fn new(make: impl Fn(&Cast, &[Drive]) -> Checked<Box<dyn Behavior>> + Send + Sync + 'static) -> Self {
        let (parts, places, outline) = Default::default();
        Self { make: Arc::new(make), parts, places, outline, navigates: false, flocks: false }
    }

    fn of(behavior: impl Behavior + Clone) -> Self {
        Self::new(move |_, _| Ok(behavior.clone().into()))
    }

    pub fn behavior(&self, cast: &Cast) -> Checked<Box<dyn Behavior>> {
        (self.make)(cast, &self.parts)
    }
}

fn read<T: DeserializeOwned>(value: Value) -> Checked<T> {
    serde_path_to_error::deserialize(value).map_err(|cause| match cause.path().iter().next() {
        Some(_) => cause.to_string(),
        None => cause.inner().to_string(),
    })
}

fn named(cast: &Cast, name: &str) -> Checked<Target> {
    let unknown = || format!("there is no car `{:.40}`", name.escape_debug().to_string());
    cast.get(name).map(|&id| id.into()).ok_or_else(unknown)
}

fn said<T>(result: Result<T>) -> Checked<T> {
    result.map_err(|cause| cause.to_string())
}

impl Fields {
    fn take<T: DeserializeOwned>(&mut self, name: &str) -> Checked<Option<T>> {
        self.0.remove(name).map(read).transpose().at(name)
    }

    /// All that has not been taken.
    fn settings<T: DeserializeOwned>(self) -> Checked<T> {
        read(Value::Object(self.0))
    }

    fn plain<B: Behavior + Clone + Default, S: DeserializeOwned>(self, with: fn(B, S) -> B) -> Checked<Steering> {
        Ok(Steering::of(with(B::default(), self.settings()?)))
    }

    fn aimed<B: Behavior, S>(mut self, new: fn(Target) -> B, with: fn(B, S) -> B) -> Checked<Steering>
    where
        S: DeserializeOwned + Copy + Send + Sync + 'static,
    {
        let (car, point) = (self.take::<String>("car")?, self.take::<Coordinates<3>>("target")?);
        let settings = self.settings()?;
        match (car, point) {
            (Some(name), None) => {
                Ok(Steering::new(move |cast, _| Ok(with(new(named(cast, &name).at("car")?), settings).into())))
            }
            (None, Some(Coordinates(point))) => {
                let steering = Steering::new(move |_, _| Ok(with(new(point.into()), settings).into()));
                Ok(Steering { places: vec![point.into()], ..steering })
            }
            _ => Err("give either a `car` or a `target`".into()),
        }
    }

    fn regional<B: Behavior + Clone, S: DeserializeOwned>(
        mut self,
        new: fn(Region) -> B,
        with: fn(B, S) -> B,
    ) -> Checked<Steering> {
        const CIRCLE_SIDES: usize = 48;
        let outline = self.take::<Vec<Coordinates<2>>>("outline")?;
        let (region, outline) = match (outline, self.take::<Coordinates<2>>("centre")?, self.take::<f32>("radius")?) {
            (Some(outline), None, None) => {
                let outline: Vec<_> = outline.iter().map(|corner| corner.0).collect();
                let corners: Vec<_> = outline.iter().map(|&[x, z]| Point::new(x, 0.0, z)).collect();
                let region = said(Region::outline(corners.iter().copied()))?;
                convex_pieces(&outline).at("outline")?;
                (region, corners)
            }
            (None, Some(Coordinates([x, z])), Some(radius)) => {
                let (centre, turn) = (Point::new(x, 0.0, z), std::f32::consts::TAU / CIRCLE_SIDES as f32);
                let rim = (0..CIRCLE_SIDES).map(|side| centre + Up::Y.direction(side as f32 * turn) * radius);
                (said(Region::circle(centre, radius))?, rim.collect())
            }
            _ => return Err("give either an `outline`, or a `centre` and a `radius`".into()),
        };
        Ok(Steering { places: outline.clone(), outline, ..Steering::of(with(new(region), self.settings()?)) })
    }

    /// The `parts`, each with the number that may be written beside its orders.
    fn parts(
        &mut self,
        beside: Option<&str>,
        files: &mut Files,
        depth: usize,
    ) -> Checked<(Vec<Drive>, Vec<Option<f32>>)> {
        let parts = self.take::<Vec<Self>>("parts")?.ok_or("needs `parts`")?;
        within("the number of parts", parts.len(), 1..=MAX_PARTS)?;
        let mut resolve = |mut part: Self| -> Checked<_> {
            let number = beside.map(|name| part.take(name)).transpose()?.flatten();
            Ok((part.part(files, depth)?, number))
        };
        parts.into_iter().enumerate().map(|(index, part)| resolve(part).at(format_args!("parts[{index}]"))).collect()
    }

    fn part(self, files: &mut Files, depth: usize) -> Checked<Drive> {
        within("the depth of nesting", depth + 1, 0..=MAX_DEPTH)?;
        if self.0.len() != 1 {
            let names: Vec<_> =
                self.0.keys().map(|name| format!("`{:.40}`", name.escape_debug().to_string())).collect();
            return Err(format!("needs exactly one behaviour, not [{}]", names.join(", ")));
        }
        self.settings::<WrittenDrive>()?.resolve_at(files, depth + 1)
    }

    /// A combinator, to which `add` gives each part and the number that is written `beside` it.
    fn combined<B: Behavior + Clone>(
        (parts, numbers): (Vec<Drive>, Vec<Option<f32>>),
        empty: B,
        add: fn(B, Box<dyn Behavior>, Option<f32>) -> Result<B>,
    ) -> Checked<Steering> {
        for (index, &number) in numbers.iter().enumerate() {
            add(empty.clone(), Park.into(), number).at(format_args!("parts[{index}]"))?;
        }
        let make = move |cast: &Cast, parts: &[Drive]| {
            let mut whole = empty.clone();
            for (index, (part, &number)) in parts.iter().zip(&numbers).enumerate() {
                whole = said(add(whole, part.behavior(cast).at(format_args!("parts[{index}]"))?, number))?;
            }
            Ok(whole.into())
        };
        Ok(Steering { parts, ..Steering::new(make) })
    }

    fn strength(mut self, files: &mut Files, depth: usize) -> Checked<Steering> {
        let part = self.take::<Self>("part")?.ok_or("needs a `part`")?.part(files, depth).at("part")?;
        if let Some(factor) = self.take::<f32>("factor")? {
            within("factor", factor, 0.0..=100.0)?;
            for name in ["steering", "speed", "urgency"] {
                self.0.entry(name).or_insert(factor.into());
            }
        }
        let settings = self.settings()?;
        let make = move |cast: &Cast, parts: &[Drive]| {
            Ok(Strength::new(parts[0].behavior(cast).at("part")?).with_settings(settings).into())
        };
        Ok(Steering { parts: vec![part], ..Steering::new(make) })
    }

    fn evade(mut self) -> Checked<Steering> {
        let others = self.take::<Vec<String>>("others")?.unwrap_or_default();
        within("the number of others", others.len(), 0..=MAX_PARTS)?;
        let first = self.aimed(Evade::new, Evade::with_settings)?;
        let make_first = first.make.clone();
        let make = move |cast: &Cast, parts: &[Drive]| {
            let mut orders = make_first(cast, parts)?;
            if let Some(evade) = orders.downcast_mut::<Evade>() {
                for name in &others {
                    *evade = evade.clone().and_from(named(cast, name).at("others")?);
                }
            }
            Ok(orders)
        };
        Ok(Steering { make: Arc::new(make), ..first })
    }

    fn sight(mut self, files: &mut Files, depth: usize) -> Checked<Steering> {
        let part = self.take::<Self>("part")?.ok_or("needs a `part`")?.part(files, depth).at("part")?;
        let (name, settings) = (self.take::<String>("car")?.ok_or("needs a `car`")?, self.settings()?);
        let make = move |cast: &Cast, parts: &[Drive]| {
            let (target, part) = (named(cast, &name).at("car")?, parts[0].behavior(cast).at("part")?);
            Ok(Sight::new(target, part).with_settings(settings).into())
        };
        Ok(Steering { parts: vec![part], ..Steering::new(make) })
    }

    /// The orders that are written under `name`, inside `depth` combinators.
    pub fn resolve(mut self, name: &str, files: &mut Files, depth: usize) -> Checked<Steering> {
        let has_region = ["outline", "centre"].iter().any(|&field| self.0.contains_key(field));
        let steering =
            match name {
                "seek" => self.aimed(Seek::new, Seek::with_settings),
                "flee" => self.aimed(Flee::new, Flee::with_settings),
                "arrive" => self.aimed(Arrive::new, Arrive::with_settings),
                "pursue" => self.aimed(Pursue::new, Pursue::with_settings),
                "follow_leader" => self.aimed(FollowLeader::new, FollowLeader::with_settings),
                "tail" => self.aimed(Tactic::tail, Tactic::with_settings),
                "alongside" => self.aimed(Tactic::alongside, Tactic::with_settings),
                "brake_check" => self.aimed(Tactic::brake_check, Tactic::with_settings),
                "ram" => self.aimed(Tactic::ram, Tactic::with_settings),
                "pit" => self.aimed(Tactic::pit, Tactic::with_settings),
                "squad" => self.aimed(Squad::new, Squad::with_settings),
                "sight" => self.sight(files, depth),
                "evade" => self.evade(),
                "move" => self.plain(Move::with_settings),
                "slow" => self.plain(Slow::with_settings),
                "wander" if has_region => self.regional(AreaWander::new, AreaWander::with_settings),
                "wander" => self.plain(Wander::with_settings),
                "simple_wander" => self.plain(SimpleWander::with_settings),
                "relative_wander" => self.plain(RelativeWander::with_settings),
                "separation" => self.plain(Separation::with_settings),
                "cohesion" => self.plain(Cohesion::with_settings),
                "alignment" => self.plain(Alignment::with_settings),
                "flock" => self.plain(Flock::with_settings),
                "containment" => self.regional(Containment::new, Containment::with_settings),
                "wall_approach" => self.plain(WallApproach::with_settings),
                "queuing" => self.plain(Queuing::with_settings),
                "park" => self.settings::<Nothing>().map(|_| Steering::of(Park)),
                "strength" => self.strength(files, depth),
                "blend" => {
                    let parts = self.parts(Some("weight"), files, depth)?;
                    self.settings::<Nothing>()?;
                    Self::combined(parts, Blend::new(), |blend, part, weight| blend.with(part, weight.unwrap_or(1.0)))
                }
                "balanced" => {
                    let parts = self.parts(None, files, depth)?;
                    self.settings::<Nothing>()?;
                    Self::combined(parts, Balanced::new(), |balanced, part, _| Ok(balanced.with(part)))
                }
                "priority" => {
                    let parts = self.parts(None, files, depth)?;
                    Self::combined(parts, Priority::new().with_settings(self.settings()?), |all, part, _| {
                        Ok(all.with(part))
                    })
                }
                "sequence" => {
                    let parts = self.parts(Some("seconds"), files, depth)?;
                    Self::combined(parts, Sequence::new().with_settings(self.settings()?), |all, part, seconds| {
                        match seconds {
                            Some(seconds) => all.then_for(part, seconds),
                            None => Ok(all.then(part)),
                        }
                    })
                }
                _ => Err("is not a behaviour".into()),
            };
        let (navigates, flocks) = (
            matches!(
                name,
                "pursue" | "evade" | "tail" | "alongside" | "brake_check" | "ram" | "pit" | "squad" | "sight"
            ),
            matches!(name, "flock" | "cohesion" | "alignment"),
        );
        Ok(Steering { navigates, flocks, ..steering? })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}
