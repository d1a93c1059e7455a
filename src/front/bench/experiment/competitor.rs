//! The competitors: our own methods and outside planners.

use super::{Method, Mode, OutsidePlanner};
use crate::base::{Error, ErrorKind, bail};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Competitor {
    Own(Method),
    Outside(OutsidePlanner),
}

impl Competitor {
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Own(method) => &method.name,
            Self::Outside(planner) => &planner.name,
        }
    }

    pub(crate) fn own(&self) -> Option<&Method> {
        if let Self::Own(method) = self { Some(method) } else { None }
    }
}

/// Ours as `chosen`, then the outside planners. `earlier` are those that the folder has, which may be chosen by name.
pub(super) fn line_up(
    mode: Mode,
    chosen: Option<&[String]>,
    planners: &[OutsidePlanner],
    earlier: &[Competitor],
) -> Result<Vec<Competitor>, Error> {
    let invalid = |cause| Error::input(ErrorKind::InvalidValue, cause);
    // A method that has no definition of its own yields its name to a planner.
    let is_planner = |name: &str| planners.iter().any(|planner| planner.name.eq_ignore_ascii_case(name));
    let entries: Vec<&str> = match chosen {
        Some(chosen) => chosen.iter().map(|entry| entry.trim()).collect(),
        None if earlier.is_empty() => Method::defaults(mode).to_vec(),
        None => Vec::new(),
    };
    let mut competitors = Vec::<Competitor>::new();
    for entry in entries.into_iter().filter(|entry| !is_planner(entry)) {
        let known = earlier.iter().chain(&competitors).find(|it| it.name() == entry).cloned();
        let competitor = known.map_or_else(|| Method::parse(entry, mode).map(Competitor::Own), Ok)?;
        if !competitors.contains(&competitor) {
            competitors.push(competitor);
        }
    }
    for planner in planners {
        let fault = match mode {
            Mode::Episodes => "outside planners cannot run episodes",
            Mode::Solve if planner.reads_old_plan() => "there is no `{old_plan}` in the mode `solve`",
            _ => {
                competitors.push(Competitor::Outside(planner.clone()));
                continue;
            }
        };
        bail!(InvalidValue, "cannot use the planner `{}`: {fault}", planner.name);
    }
    for (at, competitor) in competitors.iter().enumerate() {
        check_name(competitor.name()).map_err(invalid)?;
        if competitors[..at].iter().any(|other| other.name().eq_ignore_ascii_case(competitor.name())) {
            bail!(InvalidValue, "two methods or planners have the name `{}`", competitor.name());
        }
    }
    if competitors.is_empty() && earlier.is_empty() {
        bail!(InvalidValue, "`methods` is empty");
    }
    Ok(competitors)
}

/// A name becomes that of a plan file, beside those of a case.
fn check_name(name: &str) -> Result<(), String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    if ["old", "before", "initial"].iter().any(|taken| taken.eq_ignore_ascii_case(name)) {
        Err(format!("`{name}` cannot name a method or a planner: a case has a plan of that name"))
    } else if name.is_empty() || name.len() > 40 || !name.chars().all(is_plain) {
        Err(format!("`{name}` cannot name a method or a planner: use up to 40 letters, digits, `-` and `_`"))
    } else {
        Ok(())
    }
}
