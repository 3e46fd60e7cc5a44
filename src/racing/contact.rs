/// How much a [`Racer`](crate::Racer) will touch other cars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Contact {
    /// Not at all.
    #[default]
    None,
    /// It leaves no margin, so doors and bumpers may rub.
    Rubbing,
    /// It also takes its line from a car that is alongside, and never backs out.
    Barging,
}
