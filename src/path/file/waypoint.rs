//! A waypoint through serde: by name in text, and by position in binary formats.

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::geometry::Point;
use crate::path::Waypoint;

const FIELDS: &[&str] = &["at", "edges", "speed_limit", "wait", "bank", "later_bank", "grip", "jump", "no_respawn"];
/// Games hold waypoints of five fields in binary formats, which cannot tell that a field is missing. So there a bank
/// that no path can have says that the real one follows, and then all the rest.
const MORE_FOLLOWS: Option<f32> = Some(f32::NEG_INFINITY);

impl Serialize for Waypoint {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self { at, edges, speed_limit, wait, bank, grip, jump, no_respawn } = *self;
        let is_text = to.is_human_readable();
        let (numbers, count) = match grip {
            _ if is_text => ([speed_limit, wait, bank, None, grip], 5),
            None if bank != MORE_FOLLOWS && !jump && !no_respawn => ([speed_limit, wait, bank, None, None], 3),
            _ => ([speed_limit, wait, MORE_FOLLOWS, bank, grip], 5),
        };
        let has_edges = !is_text || edges.is_some();
        let mut kept = FIELDS[2..].iter().zip(&numbers[..count]).filter(|(_, number)| !is_text || number.is_some());
        let mut flags =
            FIELDS[7..].iter().zip([jump, no_respawn]).filter(|flag| if is_text { flag.1 } else { count == 5 });
        let length = 1 + usize::from(has_edges) + kept.clone().count() + flags.clone().count();
        let mut fields = to.serialize_struct("Waypoint", length)?;
        fields.serialize_field("at", &at)?;
        if has_edges {
            fields.serialize_field("edges", &edges)?;
        }
        kept.try_for_each(|(name, number)| fields.serialize_field(name, number))?;
        flags.try_for_each(|(name, flag)| fields.serialize_field(name, &flag))?;
        fields.end()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    at: Point,
    edges: Option<(f32, f32)>,
    speed_limit: Option<f32>,
    wait: Option<f32>,
    bank: Option<f32>,
    grip: Option<f32>,
    #[serde(default)]
    jump: bool,
    #[serde(default)]
    no_respawn: bool,
}

/// The same from a binary format that writes names.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NamedInBinary {
    at: Point,
    edges: Option<(f32, f32)>,
    speed_limit: Option<f32>,
    wait: Option<f32>,
    bank: Option<f32>,
    later_bank: Option<f32>,
    grip: Option<f32>,
    #[serde(default)]
    jump: bool,
    #[serde(default)]
    no_respawn: bool,
}

struct Fields {
    is_text: bool,
}

impl<'de> Visitor<'de> for Fields {
    type Value = Waypoint;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a waypoint")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Waypoint, A::Error> {
        let map = de::value::MapAccessDeserializer::new(map);
        if self.is_text {
            let Named { at, edges, speed_limit, wait, bank, grip, jump, no_respawn } = Named::deserialize(map)?;
            return Ok(Waypoint { at, edges, speed_limit, wait, bank, grip, jump, no_respawn });
        }
        let NamedInBinary { at, edges, speed_limit, wait, bank, later_bank, grip, jump, no_respawn } =
            NamedInBinary::deserialize(map)?;
        let bank = if bank == MORE_FOLLOWS { later_bank } else { bank };
        Ok(Waypoint { at, edges, speed_limit, wait, bank, grip, jump, no_respawn })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Waypoint, A::Error> {
        let at: Point = fields.next_element()?.ok_or_else(|| de::Error::missing_field("at"))?;
        let edges = fields.next_element()?.flatten();
        let mut number = || fields.next_element().map(Option::flatten);
        let (speed_limit, wait, bank) = (number()?, number()?, number()?);
        let first = Waypoint { edges, speed_limit, wait, bank, ..Waypoint::new(at) };
        if bank != MORE_FOLLOWS {
            return Ok(first);
        }
        let (bank, grip) = (number()?, number()?);
        let mut flag = || fields.next_element().map(Option::unwrap_or_default);
        Ok(Waypoint { bank, grip, jump: flag()?, no_respawn: flag()?, ..first })
    }
}

impl<'de> Deserialize<'de> for Waypoint {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let is_text = from.is_human_readable();
        from.deserialize_struct("Waypoint", FIELDS, Fields { is_text })
    }
}
