//! `replan man`.

use crate::base::{Error, ErrorKind};
use crate::front::cli::{Answer, output};
use clap::builder::Resettable;
use clap_mangen::roff::{Roff, roman};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  replan man > replan.1
  replan man solve > replan-solve.1")]
pub(in crate::front::cli) struct Args {
    /// The command to describe, or none for the overview
    command: Option<String>,
}

impl Args {
    pub(super) fn run(self, program: clap::Command) -> Result<Answer, Error> {
        let mut program = program.disable_help_subcommand(true);
        program.build();
        let subject = match &self.command {
            None => &program,
            Some(name) => program.find_subcommand(name).ok_or_else(|| {
                let known: Vec<_> = program.get_subcommands().map(clap::Command::get_name).collect();
                let message = format!("there is no command `{name}`; the commands are {}", known.join(", "));
                Error::input(ErrorKind::UnknownName, message)
            })?,
        };
        let mut page = Vec::new();
        let manual = clap_mangen::Man::new(subject.clone().after_help(Resettable::Reset))
            .source(concat!("replan ", env!("CARGO_PKG_VERSION")));
        manual.render(&mut page).map_err(|cause| Error::Internal(cause.to_string()))?;
        let epilogue = subject.get_after_help().map(ToString::to_string).unwrap_or_default();
        output::print(&format!("{}{}", String::from_utf8_lossy(&page), sections(&epilogue))).map(|()| Answer::Yes)
    }
}

/// Each paragraph becomes a section. One with a heading, such as `Examples:`, keeps its lines as they are.
fn sections(epilogue: &str) -> String {
    let mut roff = Roff::new();
    for paragraph in epilogue.split("\n\n").filter(|paragraph| !paragraph.is_empty()) {
        let Some((heading, body)) = paragraph.split_once(":\n") else {
            roff.control("SH", ["NOTES"]).text([roman(paragraph)]);
            continue;
        };
        roff.control("SH", [heading.to_uppercase().as_str()]).control("nf", []);
        for line in body.lines() {
            roff.text([roman(line.strip_prefix("  ").unwrap_or(line))]);
        }
        roff.control("fi", []);
    }
    roff.render()
}
