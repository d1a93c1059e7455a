//! An outside planner: its command, and how to read what it says.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OutsidePlanner {
    pub(crate) name: String,
    /// Supplies what is left out here. It is gone once it has been applied.
    #[serde(default, skip_serializing)]
    preset: Option<String>,
    /// For `{program}`: a file, or a name to look for on the path. It is gone once it has been filled in.
    #[serde(default, skip_serializing)]
    program: Option<String>,
    /// Split into words as a shell would, and then filled in. No shell runs it.
    #[serde(default)]
    pub(crate) command: String,
    /// The exit codes, beside 0, with which it says that it found no plan.
    #[serde(default)]
    pub(crate) no_plan_exits: Vec<i32>,
    /// Those with which it claims a proof that there is none.
    #[serde(default)]
    pub(crate) unsolvable_exits: Vec<i32>,
    #[serde(default)]
    pub(crate) timeout_exits: Vec<i32>,
    #[serde(default)]
    pub(crate) memory_exits: Vec<i32>,
    #[serde(default)]
    pub(crate) unsupported_exits: Vec<i32>,
    /// Regular expressions for the same in its output.
    pub(crate) no_plan_pattern: Option<String>,
    pub(crate) unsolvable_pattern: Option<String>,
    pub(crate) memory_pattern: Option<String>,
    pub(crate) unsupported_pattern: Option<String>,
    /// By name: a regular expression whose first group is a number.
    #[serde(default)]
    pub(crate) figures: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Presets {
    planners: Vec<OutsidePlanner>,
}

const PLACEHOLDERS: [&str; 11] = [
    "program",
    "domain",
    "problem",
    "plan",
    "old_plan",
    "timed_old_plan",
    "seed",
    "threads",
    "time_limit",
    "memory_limit",
    "here",
];

/// `^` and `$` match at the ends of lines.
pub(crate) fn pattern(text: &str) -> Result<regex_lite::Regex, regex_lite::Error> {
    regex_lite::RegexBuilder::new(text).multi_line(true).crlf(true).build()
}

impl OutsidePlanner {
    /// The command's words with each `{name}` filled in. A value is never split or filled in again.
    pub(crate) fn words(&self, values: &[(&str, String)]) -> Vec<String> {
        let fill = |word: String| {
            let mut pieces = word.split('{');
            let head = pieces.next().unwrap_or_default().to_owned();
            pieces.fold(head, |text, piece| {
                let known = |(name, rest)| Some((&values.iter().find(|it| it.0 == name)?.1, rest));
                match piece.split_once('}').and_then(known) {
                    Some((value, rest)) => text + value + rest,
                    None => text + "{" + piece,
                }
            })
        };
        shlex::split(&self.command).unwrap_or_default().into_iter().map(fill).collect()
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.command.contains(&format!("{{{name}}}"))
    }

    pub(crate) fn reads_old_plan(&self) -> bool {
        self.mentions("old_plan") || self.mentions("timed_old_plan")
    }

    /// Checks the planner, and makes it independent of the working folder: `{here}`, a relative program and the
    /// arguments that name files are taken from `here`.
    pub(super) fn anchored(self, here: &Path) -> Result<Self, String> {
        let planner = self.with_presets()?;
        planner.check()?;
        let places = [("here", here.display().to_string()), ("program", planner.find_program(here)?)];
        let (name, mut words) = (&planner.name, planner.words(&places));
        let (program, arguments) =
            words.split_first_mut().ok_or(format!("the command of `{name}` is empty or has an unclosed quote"))?;
        if program.contains('/') {
            *program = anchor(here, program);
        }
        for file in arguments.iter_mut().filter(|word| here.join(word).is_file()) {
            *file = anchor(here, file);
        }
        if on_path(program).is_none() {
            return Err(format!("the program `{program}` of the planner `{name}` was not found"));
        } else if !planner.mentions("problem") {
            return Err(format!("the command of `{name}` does not say where the `{{problem}}` goes"));
        }
        let command = shlex::try_join(words.iter().map(String::as_str)).map_err(|cause| cause.to_string())?;
        Ok(Self { command, program: None, ..planner })
    }

    /// A planner with the name of a preset takes it, unless it has a command of its own.
    fn with_presets(mut self) -> Result<Self, String> {
        let Presets { planners } = toml::from_str(include_str!("presets.toml")).expect("the presets are tested");
        let is_preset = self.preset.is_some() || planners.iter().any(|preset| preset.name == self.name);
        // A flag has no other place for the program.
        if is_preset && !self.mentions("problem") && !self.command.is_empty() {
            self.program = Some(std::mem::take(&mut self.command));
        }
        self.preset = self.preset.or_else(|| self.command.is_empty().then(|| self.name.clone()));
        while let Some(name) = self.preset.take() {
            let Some(preset) = planners.iter().find(|preset| preset.name == name) else {
                let known = Vec::from_iter(planners.iter().map(|preset| preset.name.as_str())).join(", ");
                return Err(format!("there is no preset `{name}`; there are {known}, and others need NAME=COMMAND"));
            };
            self = self.or(preset.clone());
        }
        Ok(self)
    }

    fn or(self, preset: Self) -> Self {
        let or = |own: Vec<i32>, other| if own.is_empty() { other } else { own };
        Self {
            name: self.name,
            preset: preset.preset,
            program: self.program.or(preset.program),
            command: if self.command.is_empty() { preset.command } else { self.command },
            no_plan_exits: or(self.no_plan_exits, preset.no_plan_exits),
            unsolvable_exits: or(self.unsolvable_exits, preset.unsolvable_exits),
            timeout_exits: or(self.timeout_exits, preset.timeout_exits),
            memory_exits: or(self.memory_exits, preset.memory_exits),
            unsupported_exits: or(self.unsupported_exits, preset.unsupported_exits),
            no_plan_pattern: self.no_plan_pattern.or(preset.no_plan_pattern),
            unsolvable_pattern: self.unsolvable_pattern.or(preset.unsolvable_pattern),
            memory_pattern: self.memory_pattern.or(preset.memory_pattern),
            unsupported_pattern: self.unsupported_pattern.or(preset.unsupported_pattern),
            figures: preset.figures.into_iter().chain(self.figures).collect(),
        }
    }

    fn find_program(&self, here: &Path) -> Result<String, String> {
        let (name, program) = (&self.name, self.program.as_deref().unwrap_or_default());
        let program = program.strip_prefix("{here}/").unwrap_or(program);
        if !self.mentions("program") {
            Ok(String::new())
        } else if here.join(program).is_file() {
            Ok(anchor(here, program))
        } else {
            let help = format!("give its path as `program`, or as in --planner {name}=PATH");
            let missing = || format!("the program `{program}` of the planner `{name}` was not found: {help}");
            on_path(program).map(|path| path.display().to_string()).ok_or_else(missing)
        }
    }

    fn check(&self) -> Result<(), String> {
        let name = &self.name;
        if let Some(unknown) = self.unknown_placeholder() {
            let known = PLACEHOLDERS.map(|it| format!("{{{it}}}")).join(", ");
            return Err(format!(
                "the command of `{name}` has the unknown placeholder `{{{unknown}}}`; there are {known}"
            ));
        }
        let compile =
            |text: &String| pattern(text).map_err(|cause| format!("in the pattern `{text}` of `{name}`: {cause}"));
        let verdicts =
            [&self.no_plan_pattern, &self.unsolvable_pattern, &self.memory_pattern, &self.unsupported_pattern];
        verdicts.into_iter().flatten().try_for_each(|text| compile(text).map(drop))?;
        self.figures.values().try_for_each(|text| match compile(text)?.captures_len() {
            1 => Err(format!("the pattern `{text}` of `{name}` needs parentheses around its number")),
            _ => Ok(()),
        })
    }

    /// A name in braces that nothing fills in. `${name}` belongs to a shell.
    fn unknown_placeholder(&self) -> Option<&str> {
        let openings = self.command.match_indices('{').filter(|&(at, _)| !self.command[..at].ends_with('$'));
        let is_name = |text: &str| {
            text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
        };
        let mut braced = openings.filter_map(|(at, _)| Some(self.command[at + 1..].split_once('}')?.0));
        braced.find(|text| is_name(text) && !PLACEHOLDERS.contains(text))
    }
}

fn anchor(here: &Path, word: &str) -> String {
    here.join(word).components().collect::<PathBuf>().display().to_string()
}

fn on_path(program: &str) -> Option<PathBuf> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&search_path).chain(["/".into()]).map(|folder| folder.join(program)).find(|it| it.is_file())
}

/// `NAME[:PRESET][=COMMAND]`.
impl FromStr for OutsidePlanner {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (head, command) = text.split_once('=').unwrap_or((text, ""));
        let (name, preset) = head.split_once(':').map_or((head, None), |(name, preset)| (name, Some(preset.into())));
        Ok(Self { name: name.into(), preset, command: command.into(), ..Self::default() })
    }
}
