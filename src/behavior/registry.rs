//! What a saved game names but does not hold.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::Behavior;
use crate::path::Path;
#[cfg(feature = "racing")]
use crate::racing::RacingLine;
use crate::scene::BodyId;

/// What a [`SavedGame`](crate::SavedGame) names but does not hold: your own kinds of behaviour, context modules,
/// racing lines and bodies. Give the same names when saving and when restoring; a name that is given again replaces
/// the earlier one. A game with none of these passes an empty registry.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    kinds: BTreeMap<String, Kind>,
    /// Each is an `Arc<dyn ContextModule>`, which this layer does not know of.
    pub(crate) modules: BTreeMap<String, Arc<dyn Any + Send + Sync>>,
    #[cfg(feature = "racing")]
    pub(super) lines: BTreeMap<String, RacingLine>,
    #[cfg(feature = "roads")]
    pub(crate) roads: Option<crate::network::RoadNetwork>,
    pub(crate) bodies: BTreeMap<BodyId, BodyId>,
}

#[derive(Clone, Copy, Debug)]
struct Kind {
    id: TypeId,
    write: fn(&dyn Behavior) -> serde_json::Result<Value>,
    read: fn(Value) -> serde_json::Result<Box<dyn Behavior>>,
}

impl Registry {
    /// A registry of nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets behaviours of your type `T` be saved, alone or inside combinators, as whatever its serde writes.
    pub fn with_behavior<T: Behavior + Serialize + DeserializeOwned>(mut self, name: impl Into<String>) -> Self {
        let kind = Kind {
            id: TypeId::of::<T>(),
            write: |behavior| serde_json::to_value(behavior.downcast_ref::<T>()),
            read: |value| serde_json::from_value::<T>(value).map(Into::into),
        };
        self.kinds.insert(name.into(), kind);
        self
    }

    /// Names a line that drivers [`Race`](crate::Race) on. Make it again from its track before restoring.
    #[cfg(feature = "racing")]
    pub fn with_racing_line(mut self, name: impl Into<String>, line: &RacingLine) -> Self {
        self.lines.insert(name.into(), line.clone());
        self
    }

    /// For restoring: the roads that the drivers had. Draw or load them again first, and shift them as the origin was
    /// shifted. They get the closures and lights of the saved game.
    #[cfg(feature = "roads")]
    pub fn with_roads(self, roads: &crate::network::RoadNetwork) -> Self {
        Self { roads: Some(roads.clone()), ..self }
    }

    /// For restoring: the body that had the id `then` has been made again as `now`. Any other body is taken to have
    /// kept its id. A `Fleet` does this for its own cars.
    pub fn with_body(mut self, then: impl Into<BodyId>, now: impl Into<BodyId>) -> Self {
        self.bodies.insert(then.into(), now.into());
        self
    }
}

/// What behaviours share while a game is saved or restored.
pub(super) struct Shared {
    pub registry: Registry,
    paths: Vec<Path>,
}

thread_local! {
    /// Serde hands no context down to a field, so it waits here.
    static SHARED: RefCell<Option<Shared>> = const { RefCell::new(None) };
}

/// While it lives, behaviours on this thread are written and read as parts of a saved game.
pub(crate) struct Saving(Option<Shared>);

impl Saving {
    pub fn begin(registry: &Registry, paths: Vec<Path>) -> Self {
        Self(SHARED.replace(Some(Shared { registry: registry.clone(), paths })))
    }

    /// The distinct paths that were met.
    pub fn finish(self) -> Vec<Path> {
        shared(|shared| std::mem::take(&mut shared.paths)).unwrap_or_default()
    }
}

impl Drop for Saving {
    fn drop(&mut self) {
        SHARED.set(self.0.take());
    }
}

/// `None` outside a saved game.
pub(super) fn shared<T>(look: impl FnOnce(&mut Shared) -> T) -> Option<T> {
    SHARED.with_borrow_mut(|shared| shared.as_mut().map(look))
}

/// A behaviour of the game's own.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Custom {
    name: String,
    data: Value,
}

impl Custom {
    pub fn of(behavior: &dyn Behavior) -> Result<Self, String> {
        let id = (behavior as &dyn Any).type_id();
        let found = shared(|shared| {
            shared.registry.kinds.iter().find(|(_, kind)| kind.id == id).map(|(name, kind)| (name.clone(), *kind))
        });
        let (name, kind) = (found.ok_or("only the crate's own behaviours can be written outside a saved game")?)
            .ok_or("a behaviour of your own needs `Registry::with_behavior`")?;
        let data = (kind.write)(behavior).map_err(|cause| format!("behaviour {name:?}: {cause}"))?;
        Ok(Self { name, data })
    }

    pub fn behavior(self) -> Result<Box<dyn Behavior>, String> {
        let Self { name, data } = self;
        let kind = shared(|shared| shared.registry.kinds.get(&name).copied()).flatten();
        let kind = kind.ok_or_else(|| format!("behaviour {name:?} is not in the registry"))?;
        (kind.read)(data).map_err(|cause| format!("behaviour {name:?}: {cause}"))
    }
}

/// In a saved game a path is written once and cited by number, so that cars which shared it still do.
pub(super) fn write_path<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    let number = shared(|Shared { paths, .. }| {
        paths.iter().rposition(|known| known == path).unwrap_or_else(|| {
            paths.push(path.clone());
            paths.len() - 1
        })
    });
    match number {
        Some(number) => number.serialize(to),
        None => path.serialize(to),
    }
}

pub(super) fn read_path<'de, D: Deserializer<'de>>(from: D) -> Result<Path, D::Error> {
    if shared(|_| ()).is_none() {
        return Path::deserialize(from);
    }
    let number = usize::deserialize(from)?;
    (shared(|shared| shared.paths.get(number).cloned()).flatten())
        .ok_or_else(|| serde::de::Error::custom(format!("there is no path {number}")))
}
