//! The best known values of tasks, from a CSV file.

use crate::base::spreadsheet::{Sheet, field, is_number, plain_number, width};
use crate::base::{Budget, Diagnostic, Error, ErrorKind, HashMap, Source, counted};
use crate::front::bench::experiment::Task;
use crate::front::bench::files;
use csv::StringRecord;
use std::path::Path;

const MAX_BYTES: u64 = 64 << 20;
const NAMES: [&str; 3] = ["problem", "task", "instance"];
const VALUES: [&str; 4] = ["best", "cost", "value", "bound"];
const LAYOUT: &str = "give the file a header that titles its columns `problem` and `best`";

/// By domain and problem.
#[derive(Default)]
pub(super) struct BestKnown(HashMap<(String, String), f64>);

/// By the parts of a name, joined by `/`, in lower case and without `.pddl`.
type Values = HashMap<String, f64>;

impl BestKnown {
    /// A row names a task as the report does, or by the end of its problem's path. Also returns warnings.
    pub(super) fn read<'t>(
        path: &Path,
        tasks: impl Iterator<Item = &'t Task>,
    ) -> Result<(Self, Vec<Diagnostic>), Error> {
        let source = files::read_within(path, "read", MAX_BYTES, &Budget::unlimited())?;
        source.text().matches('\0').take(1).try_for_each(|zero| source.check_encoding(zero))?;
        let (values, mut known, mut users, mut lacking) =
            (values(&source)?, Self::default(), HashMap::default(), Vec::new());
        for task in tasks {
            let (name, path) =
                (format!("{}/{}", task.domain, task.problem), plain(&task.files.problem.to_string_lossy()));
            let ends = std::iter::once(&*path).chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
            let Some((key, &value)) =
                values.get_key_value(&plain(&name)).or_else(|| ends.filter_map(|it| values.get_key_value(it)).next())
            else {
                lacking.push(name);
                continue;
            };
            if let Some((other, _)) =
                users.insert(key, (name.clone(), &task.hashes)).filter(|other| *other.1 != task.hashes)
            {
                let fault = format!("`{key}` in `{}` could be both `{other}` and `{name}`", source.name());
                return Err(Diagnostic::error(ErrorKind::Conflict, fault).with_help("name it with its domain").into());
            }
            known.0.insert((task.domain.clone(), task.problem.clone()), value);
        }
        lacking.sort();
        lacking.dedup();
        let warning = lacking.first().map(|example| {
            let fault =
                format!("`{}` has no value for {}, such as `{example}`", source.name(), counted(lacking.len(), "task"));
            Diagnostic::warning(fault).with_help("their scores are against the best plan of the experiment")
        });
        Ok((known, Vec::from_iter(warning)))
    }

    pub(super) fn of(&self, (domain, problem): (&str, &str)) -> Option<f64> {
        (!self.0.is_empty()).then(|| self.0.get(&(domain.to_owned(), problem.to_owned())).copied())?
    }
}

fn values(source: &Source) -> Result<Values, Diagnostic> {
    let sheet = Sheet::new(source.text(), 2);
    let at = |row: &StringRecord, message: String| source.fault(ErrorKind::Syntax, sheet.line(row), message);
    let is_title = |row: &StringRecord| row.iter().filter(|field| !field.is_empty()).count() == 1;
    let Some((titles, first)) = sheet.rows().enumerate().find(|(_, row)| !is_title(row)) else {
        return Err(source.fault(ErrorKind::Syntax, &source.text()[..0], "the file holds no value").with_help(LAYOUT));
    };
    let titled = |words: &[&str]| {
        let has =
            |title: &str, word: &str| title.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|it| it == word);
        words.iter().find_map(|word| first.iter().position(|title| has(title, word)))
    };
    let is_header = !first.iter().any(is_number);
    let (domain, name, value) = match (titled(&NAMES), titled(&VALUES)) {
        (Some(name), Some(value)) if is_header && name != value => {
            (titled(&["domain"]).filter(|&it| it != name), name, value)
        }
        _ if width(&first) == 2 => (None, 0, 1),
        _ => {
            return Err(
                at(&first, "it is not clear which columns hold the problem and its value".into()).with_help(LAYOUT)
            );
        }
    };
    let rows = || sheet.rows().skip(titles + usize::from(is_header));
    let (is_decimal, mut values) = (sheet.decimal_marks(rows(), value), Values::default());
    for row in rows() {
        if width(&row) > width(&first) {
            let fault = at(&row, format!("this row has {} fields, but the first has {}", width(&row), width(&first)));
            return Err(fault.with_help("a name or a number that holds the separator, such as 1,5, needs quotes"));
        } else if field(&row, name).contains(char::REPLACEMENT_CHARACTER) {
            source.check_encoding(sheet.line(&row))?;
        }
        // No value is known.
        let Some(text) = Some(field(&row, value)).filter(|text| !text.is_empty()) else { continue };
        if field(&row, name).is_empty() {
            return Err(at(&row, "this row has a value, but names no problem".into()));
        }
        let number = plain_number(text, &is_decimal).map_err(|cause| at(&row, cause))?.parse().ok();
        let number = number
            .filter(|it: &f64| it.is_finite())
            .ok_or_else(|| at(&row, format!("the value `{text}` is not a number")))?;
        let key = plain(&Vec::from_iter(domain.into_iter().chain([name]).map(|it| field(&row, it))).join("/"));
        if let Some(other) = values.insert(key, number).filter(|&other| other != number) {
            return Err(at(&row, format!("an earlier row gives `{}` the value {other}", field(&row, name))));
        }
    }
    Ok(values)
}

fn plain(name: &str) -> String {
    let name = name.to_lowercase();
    let parts = name.trim_end_matches(".pddl").split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part));
    Vec::from_iter(parts).join("/")
}
