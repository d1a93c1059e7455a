//! `replan schema`.

use crate::base::{Error, ErrorKind};
use crate::front::cli::{Answer, output};
use crate::front::wire::{schema, schema_names};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  replan schema plan
  replan schema event > event.schema.json")]
pub(in crate::front::cli) struct Args {
    /// The kind of document
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(schema_names()))]
    name: String,
    /// The output is always JSON
    #[arg(long = "format", value_name = "FORMAT", value_parser = ["json"], hide = true)]
    _format: Option<String>,
}

impl Args {
    pub(super) fn run(self) -> Result<Answer, Error> {
        let schema = schema(&self.name)
            .ok_or_else(|| Error::input(ErrorKind::UnknownName, format!("there is no schema `{}`", self.name)))?;
        output::print(&format!("{schema:#}\n")).map(|()| Answer::Yes)
    }
}
