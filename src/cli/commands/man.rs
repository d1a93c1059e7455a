//! `replan man`.

use crate::base::{Error, ErrorKind};
use crate::cli::{Answer, Cli, output};
use clap::CommandFactory;

/// Print a manual page, in roff
#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The command to describe, or none for the overview
    command: Option<String>,
}

impl Args {
    pub(super) fn run(self) -> Result<Answer, Error> {
        let mut program = Cli::command().disable_help_subcommand(true);
        program.build();
        let subject = match &self.command {
            None => &program,
            Some(name) => program.find_subcommand(name).ok_or_else(|| {
                let known: Vec<_> = program.get_subcommands().map(clap::Command::get_name).collect();
                Error::input(
                    ErrorKind::UnknownName,
                    format!("there is no command `{name}`; the commands are {}", known.join(", ")),
                )
            })?,
        };
        let mut page = Vec::new();
        let manual = clap_mangen::Man::new(subject.clone()).source(concat!("replan ", env!("CARGO_PKG_VERSION")));
        manual.render(&mut page).map_err(|cause| Error::Internal(cause.to_string()))?;
        output::print(&String::from_utf8_lossy(&page)).map(|()| Answer::Yes)
    }
}
