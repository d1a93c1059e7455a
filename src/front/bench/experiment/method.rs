//! Our own methods: an approach, and options as `repair`, `solve` and `monitor` take them.

use super::Mode;
use crate::base::{Diagnostic, Error, ErrorKind};
use crate::engine::planner::Search;
use crate::front::bench::word;
use clap::{Parser, ValueEnum};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Method {
    pub(crate) name: String,
    pub(crate) approach: Approach,
    #[serde(default)]
    pub(crate) options: MethodOptions,
}

/// The last four are triggers, which say when a monitor plans again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Approach {
    Repair,
    Scratch,
    Steered,
    DstarLite,
    Event,
    EveryStep,
    EveryFifth,
    Never,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Parser)]
#[serde(default)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub(crate) struct MethodOptions {
    #[arg(long)]
    pub(crate) objective: Option<Aim>,
    #[arg(long, conflicts_with = "anytime")]
    pub(crate) min_distance: bool,
    #[arg(long)]
    pub(crate) keep_idle: bool,
    #[arg(long, value_parser = amount)]
    pub(crate) change_cost: Option<f64>,
    #[arg(long, value_parser = amount)]
    pub(crate) shift_cost: Option<f64>,
    #[arg(long)]
    pub(crate) max_distance: Option<usize>,
    #[arg(long, value_parser = amount)]
    pub(crate) freeze: Option<f64>,
    #[arg(long, value_parser = share)]
    pub(crate) reach: Option<f64>,
    #[arg(long, value_parser = |name: &str| name.parse::<Search>().map(|it| it.name().to_owned()))]
    pub(crate) search: Option<String>,
    #[arg(long, conflicts_with = "optimal")]
    pub(crate) anytime: bool,
    #[arg(long)]
    pub(crate) optimal: bool,
    #[arg(long)]
    pub(crate) seed: Option<u64>,
    /// It can only shorten the experiment's.
    #[arg(long, value_parser = amount)]
    pub(crate) time_limit: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Aim {
    Distance,
    Balanced,
}

/// Names for a repair with options.
const SHORTHANDS: [(&str, &str); 2] = [("balanced", "--objective balanced"), ("min-distance", "--min-distance")];

impl Approach {
    fn of_mode(mode: Mode) -> &'static [Self] {
        match mode {
            Mode::Repair => &[Self::Repair, Self::Scratch, Self::Steered, Self::DstarLite],
            Mode::Solve => &[Self::Scratch],
            Mode::Episodes => &[Self::Event, Self::EveryStep, Self::EveryFifth, Self::Never],
        }
    }

    pub(crate) fn reads_old_plan(self) -> bool {
        matches!(self, Self::Repair | Self::Steered)
    }

    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Repair => &[
                "--objective",
                "--min-distance",
                "--keep-idle",
                "--change-cost",
                "--shift-cost",
                "--max-distance",
                "--freeze",
                "--anytime",
                "--search",
                "--seed",
                "--time-limit",
            ],
            Self::Scratch => &["--search", "--anytime", "--optimal", "--seed", "--time-limit"],
            Self::Steered => &["--seed", "--time-limit"],
            Self::DstarLite => &["--time-limit"],
            _ => &["--reach", "--change-cost", "--shift-cost", "--freeze", "--search", "--seed"],
        }
    }
}

impl Method {
    pub(super) fn defaults(mode: Mode) -> &'static [&'static str] {
        match mode {
            Mode::Repair => &["repair", "balanced", "min-distance", "steered", "scratch", "dstar-lite"],
            Mode::Solve => &["scratch"],
            Mode::Episodes => &["event", "every-step", "every-fifth", "never"],
        }
    }

    /// Reads `METHOD` or `NAME=METHOD OPTIONS`.
    pub(crate) fn parse(entry: &str, mode: Mode) -> Result<Self, Error> {
        let (name, definition) =
            entry.split_once('=').filter(|it| !it.0.trim().contains(' ')).unwrap_or((entry, entry));
        let (name, mut words) = (name.trim(), definition.split_whitespace());
        let fault =
            |cause: &str| Diagnostic::error(ErrorKind::InvalidValue, format!("in the method `{entry}`: {cause}"));
        let base = words.next().unwrap_or_default();
        let known = Self::known(mode);
        let Some((_, approach, implied)) = known.iter().find(|it| it.0 == base) else {
            let fault = format!("there is no method `{base}` in the mode `{}`", word(&mode));
            let help = format!("there are {}", Vec::from_iter(known.iter().map(|it| it.0.as_str())).join(", "));
            return Err(Diagnostic::error(ErrorKind::UnknownName, fault).with_help(help).into());
        };
        if name.contains(' ') {
            return Err(fault("options need a name").with_help(format!("write `NAME={entry}`")).into());
        }
        if known.iter().any(|it| it.0 == name && it.1 != *approach) {
            return Err(fault(&format!("`{name}` is the name of another method")).into());
        }
        let words: Vec<&str> = implied.split_whitespace().chain(words).collect();
        let mut flags = words.iter().filter(|it| it.starts_with("--")).filter_map(|it| it.split('=').next());
        if let Some(flag) = flags.find(|flag| !approach.flags().contains(flag)) {
            let help = format!("it takes {}", approach.flags().join(", "));
            return Err(fault(&format!("`{}` has no option `{flag}`", word(approach))).with_help(help).into());
        }
        let options = MethodOptions::try_parse_from(words).map_err(|usage| {
            fault(usage.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "))
        })?;
        if options.min_distance && options.objective == Some(Aim::Balanced) {
            return Err(fault("the distance can be proved least only if it is the objective").into());
        }
        Ok(Self { name: name.into(), approach: *approach, options })
    }

    /// As it follows `NAME=`.
    pub(crate) fn definition(&self) -> String {
        let options = serde_json::json!(self.options);
        let option = |flag: &&str| match &options[flag[2..].replace('-', "_")] {
            Value::Null | Value::Bool(false) => None,
            Value::Bool(true) => Some(format!(" {flag}")),
            Value::String(text) => Some(format!(" {flag} {text}")),
            number => Some(format!(" {flag} {number}")),
        };
        word(&self.approach) + &String::from_iter(self.approach.flags().iter().filter_map(option))
    }

    /// The names that a mode knows, each with its approach and options.
    fn known(mode: Mode) -> Vec<(String, Approach, String)> {
        let mut known = Vec::from_iter(Approach::of_mode(mode).iter().map(|it| (word(it), *it, String::new())));
        if mode == Mode::Repair {
            known.extend(SHORTHANDS.map(|(name, options)| (name.into(), Approach::Repair, options.into())));
        }
        for search in Search::ALL.iter().filter(|_| mode != Mode::Episodes) {
            if known.iter().all(|it| it.0 != search.name()) {
                known.push((search.name().into(), Approach::Scratch, format!("--search {search}")));
            }
        }
        known
    }
}

fn amount(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.0..f64::INFINITY).contains(it)).ok_or("expected a number from 0 up")
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("expected a number from 0 to 1")
}
