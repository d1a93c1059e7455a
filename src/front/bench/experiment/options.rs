//! An experiment as the user states it, in flags, in a TOML file, or in both.

use super::{Clock, Disruption, Experiment, Limits, Mode, OutsidePlanner, Phase, competitor, suite};
use crate::base::{Budget, Diagnostic, Error, ErrorKind, Span, bail};
use crate::front::bench::{FORMAT_VERSION, PROGRAM_VERSION, counted, files};
use clap::ValueEnum;
use std::num::{NonZeroU16, NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

const MAX_EXPERIMENT_BYTES: u64 = 4 << 20;
const DEFAULT_LIMITS: Limits =
    Limits { seed: 0, clock: Clock::Wall, time_limit: 10.0, memory_limit: 2048, work_limit: None, threads: 1 };

#[derive(clap::Args, serde::Deserialize, Clone, Debug, Default, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    /// Folders of domains, lists of tasks (.tsv), or one experiment file (.toml)
    #[arg(value_name = "SUITE")]
    suites: Vec<PathBuf>,
    /// What to measure [default: repair]
    #[arg(long, help_heading = "Experiment")]
    mode: Option<Mode>,
    /// Of repair, balanced, min-distance, steered, scratch, dstar-lite and the searches of `solve`; for episodes, the
    /// monitor's triggers. NAME=METHOD OPTIONS defines another, as in 'near=repair --max-distance 4' [default: all but the searches]
    #[arg(long, value_name = "METHODS", value_delimiter = ',', help_heading = "Experiment")]
    methods: Option<Vec<String>>,
    /// An outside planner, with {domain}, {problem}, {plan} and perhaps {old_plan} in its command. These need at most
    /// the path of their program: fast-downward, lama, enhsp, lpg, lpg-anytime, lpg-adapt, kairos, kairos-anytime
    #[arg(long = "planner", value_name = "NAME[:PRESET][=COMMAND]", help_heading = "Experiment")]
    planners: Vec<OutsidePlanner>,
    /// Of harmless, new-goal, changed-goal, cancelled-goal, lost-resource, slowed-resource, moved-window, delay,
    /// failed-action, slip, lost-fact, broken-link, drift and fatal, each with an optional size as in drift:5
    /// [default: all, at several sizes]
    #[arg(long, value_name = "KINDS", value_delimiter = ',', help_heading = "Experiment")]
    disruptions: Option<Vec<Disruption>>,
    /// When in the plan they strike [default: all]
    #[arg(long, value_delimiter = ',', help_heading = "Experiment")]
    phases: Option<Vec<Phase>>,
    /// How often to draw each disruption [default: 1]
    #[arg(long, value_name = "N", help_heading = "Experiment")]
    repeats: Option<NonZeroU16>,
    /// How often to time a compared run that takes under 10 ms; the median counts [default: 3]
    #[arg(long, value_name = "N", help_heading = "Experiment")]
    timings: Option<NonZeroU16>,
    /// Keep the tasks whose DOMAIN/PROBLEM contains one of these
    #[arg(long, value_name = "TEXTS", value_delimiter = ',', help_heading = "Experiment")]
    only: Option<Vec<String>>,
    /// Keep the first N tasks of each domain
    #[arg(long, value_name = "N", help_heading = "Experiment")]
    per_domain: Option<NonZeroUsize>,
    /// Seed for disruptions and searches [default: 0]
    #[arg(long, value_name = "N", help_heading = "Experiment")]
    seed: Option<u64>,
    /// Time for each run [default: 10]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, help_heading = "Limits")]
    time_limit: Option<f64>,
    /// The clock of the time limit and of the report [default: wall]
    #[arg(long, help_heading = "Limits")]
    clock: Option<Clock>,
    /// Memory for each run [default: 2048]
    #[arg(long, value_name = "MB", help_heading = "Limits")]
    memory_limit: Option<NonZeroU32>,
    /// Work for each search, in units of about a nanosecond; unlike time, it ends at the same point on any machine
    #[arg(long, value_name = "UNITS", help_heading = "Limits")]
    work_limit: Option<NonZeroU64>,
    /// Threads for each run [default: 1]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    threads: Option<NonZeroU16>,
    /// The method that the others are compared with [default: scratch or event, or else the last]
    #[arg(long, value_name = "METHOD", help_heading = "Report")]
    baseline: Option<String>,
    /// What the colours of a scatter plot stand for [default: domain]
    #[arg(long, value_name = "WHAT", help_heading = "Report")]
    colour: Option<Colouring>,
    /// A CSV file with the columns `problem` and `best`, for the quality score
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    best_known: Option<PathBuf>,
    /// Its flag is that of every command.
    #[arg(skip)]
    pub(crate) lenient: bool,
}

/// How the report is drawn. It is no part of the experiment.
#[derive(Default, PartialEq)]
pub(crate) struct Presentation {
    pub(crate) baseline: Option<String>,
    pub(crate) colour: Option<Colouring>,
    pub(crate) best_known: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Colouring {
    Domain,
    Disruption,
}

impl Options {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn take_presentation(&mut self) -> Presentation {
        Presentation { baseline: self.baseline.take(), colour: self.colour.take(), best_known: self.best_known.take() }
    }

    /// Reads the experiment file, if there is one.
    pub(crate) fn with_file(self) -> Result<Self, Error> {
        let flags = self.anchored(&files::absolute(Path::new("."))?)?;
        let is_file = |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
        match &flags.suites[..] {
            [file] if is_file(file) => Ok(Self::read(file)?.overridden_by(flags)),
            several if several.iter().any(is_file) => {
                bail!(InvalidValue, "an experiment file stands alone: list the suites in its `suites`");
            }
            _ => Ok(flags),
        }
    }

    fn read(path: &Path) -> Result<Self, Error> {
        let source = files::read_within(path, "read", MAX_EXPERIMENT_BYTES, &Budget::unlimited())?;
        source.check_toml_encoding()?;
        let options: Self = toml::from_str(source.text()).map_err(|fault| {
            let span = fault.span().unwrap_or_default();
            Diagnostic::error(ErrorKind::Syntax, fault.message()).at(&source, Span::new(span.start, span.end))
        })?;
        options.anchored(path.parent().unwrap_or(path))
    }

    fn anchored(self, here: &Path) -> Result<Self, Error> {
        // However the folder is spelt, the commands must come out the same, or the experiment would not resume.
        let canonical = here.canonicalize().map_err(files::cannot("find", here))?;
        let planners = self
            .planners
            .into_iter()
            .map(|planner| planner.anchored(&canonical).map_err(|cause| Error::input(ErrorKind::InvalidValue, cause)));
        let suites = self.suites.iter().map(|suite| files::absolute(&here.join(suite)));
        let (planners, suites) = (planners.collect::<Result<_, _>>()?, suites.collect::<Result<_, _>>()?);
        Ok(Self { planners, suites, best_known: self.best_known.map(|file| here.join(file)), ..self })
    }

    fn overridden_by(self, flags: Self) -> Self {
        Self {
            suites: self.suites,
            mode: flags.mode.or(self.mode),
            methods: flags.methods.or(self.methods),
            planners: [self.planners, flags.planners].concat(),
            disruptions: flags.disruptions.or(self.disruptions),
            phases: flags.phases.or(self.phases),
            repeats: flags.repeats.or(self.repeats),
            timings: flags.timings.or(self.timings),
            baseline: flags.baseline.or(self.baseline),
            colour: flags.colour.or(self.colour),
            best_known: flags.best_known.or(self.best_known),
            only: flags.only.or(self.only),
            per_domain: flags.per_domain.or(self.per_domain),
            seed: flags.seed.or(self.seed),
            time_limit: flags.time_limit.or(self.time_limit),
            clock: flags.clock.or(self.clock),
            memory_limit: flags.memory_limit.or(self.memory_limit),
            work_limit: flags.work_limit.or(self.work_limit),
            threads: flags.threads.or(self.threads),
            lenient: flags.lenient || self.lenient,
        }
    }

    /// Finds the tasks outside `out`. Also returns warnings.
    ///
    /// The lists that are left out are those of the `earlier` experiment in that folder. With no suite, all else is too.
    pub(crate) fn experiment(
        self,
        out: &Path,
        earlier: Option<&Experiment>,
    ) -> Result<(Experiment, Vec<Diagnostic>), Error> {
        let base = earlier.filter(|_| self.suites.is_empty());
        let mode = self.mode.or(base.map(|it| it.mode)).unwrap_or(Mode::Repair);
        let limits = self.limits(base.map_or(DEFAULT_LIMITS, |it| it.limits))?;
        let known = earlier.map_or(&[][..], |it| &it.methods);
        let methods = competitor::line_up(mode, self.methods.as_deref(), &self.planners, known)?;
        if let Some(slow) =
            methods.iter().find(|it| it.own().and_then(|it| it.options.time_limit) > Some(limits.time_limit))
        {
            bail!(
                InvalidValue,
                "the time limit of `{}` is longer than the experiment's, {} s",
                slow.name(),
                limits.time_limit
            );
        }
        let (tasks, mut warnings) = match base {
            Some(_) if self.only.is_some() || self.per_domain.is_some() => {
                bail!(InvalidValue, "--only and --per-domain choose among the tasks of a suite, and none is named");
            }
            Some(_) => Default::default(),
            None => suite::gather(&self.suites, &self.only.unwrap_or_default(), self.per_domain, out)?,
        };
        let given = tasks.iter().filter(|task| task.files.old_plan.is_some()).count();
        if mode == Mode::Episodes && given > 0 {
            let fault = format!("episodes ignore the old plan that is listed for {}", counted(given, "task"));
            warnings.push(Diagnostic::warning(fault).with_help("each problem is solved and then disrupted"));
        }
        let disruptions = self.disruptions.or_else(|| Some(earlier?.disruptions.clone()));
        let phases = self.phases.or_else(|| Some(earlier?.phases.clone()));
        let experiment = Experiment {
            version: FORMAT_VERSION,
            replan: PROGRAM_VERSION.into(),
            mode,
            limits,
            lenient: self.lenient || base.is_some_and(|it| it.lenient),
            disruptions: as_set("disruptions", disruptions.unwrap_or_else(|| Disruption::defaults(mode)))?,
            phases: as_set("phases", phases.unwrap_or_else(|| Phase::value_variants().into()))?,
            repeats: self.repeats.map_or(1, |count| count.get().into()),
            timings: self.timings.map(NonZeroU16::get).or(earlier.map(|it| it.timings)).unwrap_or(3),
            methods,
            tasks,
        };
        Ok((experiment, warnings))
    }

    fn limits(&self, usual: Limits) -> Result<Limits, Error> {
        let time_limit = self.time_limit.unwrap_or(usual.time_limit);
        if !(0.001..=1e7).contains(&time_limit) {
            bail!(InvalidValue, "the time limit must be 0.001 to 10000000 seconds, not {time_limit}");
        }
        Ok(Limits {
            seed: self.seed.unwrap_or(usual.seed),
            clock: self.clock.unwrap_or(usual.clock),
            time_limit,
            memory_limit: self.memory_limit.map_or(usual.memory_limit, |megabytes| megabytes.get().into()),
            work_limit: self.work_limit.map(NonZeroU64::get).or(usual.work_limit),
            threads: self.threads.map_or(usual.threads, |count| count.get().into()),
        })
    }
}

fn as_set<T: Ord>(name: &str, mut items: Vec<T>) -> Result<Vec<T>, Error> {
    items.sort();
    items.dedup();
    if items.is_empty() { Err(Error::input(ErrorKind::InvalidValue, format!("`{name}` is empty"))) } else { Ok(items) }
}
