//! `replan schema`.

use crate::base::Error;
use crate::cli::{Answer, output};
use crate::wire::{Changes, RepairDocument, VERSION, schema, schema_names};
use schemars::schema_for;
use serde_json::Value;

/// Print the JSON Schema of a document
#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The kind of document
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(schema_names().chain(["repair", "changes"])))]
    name: String,
    /// The output is always JSON
    #[arg(long = "format", value_name = "FORMAT", value_parser = ["json"], hide = true)]
    _format: Option<String>,
}

impl Args {
    pub(super) fn run(self) -> Result<Answer, Error> {
        let schema = schema(&self.name).or_else(|| repair_schema(&self.name));
        let schema = schema.ok_or_else(|| Error::input(format!("there is no schema `{}`", self.name)))?;
        output::print(&format!("{schema:#}\n")).map(|()| Answer::Yes)
    }
}

fn repair_schema(name: &str) -> Option<Value> {
    let mut schema = match name {
        "repair" => schema_for!(RepairDocument),
        "changes" => schema_for!(Changes),
        _ => return None,
    };
    schema.insert("title".to_owned(), format!("replan {name}").into());
    schema.insert("version".to_owned(), VERSION.into());
    Some(schema.to_value())
}
