//! Arguments on their way down, and documents and errors on their way up.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use replan::{Error, Options, Plan, Search, Source, wire};
use serde::de::DeserializeOwned;

/// A name for diagnostics, and undecoded contents.
#[derive(FromPyObject)]
pub struct Text(String, PyBackedBytes);

impl Text {
    pub fn source(&self) -> Source {
        Source::from_bytes(&self.0, &self.1)
    }

    pub fn plan(&self) -> PyResult<Plan> {
        wire::read_plan(&self.source()).map_err(raise)
    }
}

/// The search, the threads, the seed and epsilon.
#[derive(FromPyObject)]
pub struct Tuning(String, usize, u64, f64);

impl Tuning {
    pub fn options(&self) -> PyResult<Options> {
        let Self(search, threads, seed, epsilon) = self;
        if !(1..=1024).contains(threads) {
            return Err(refuse(format!("`threads` must be from 1 to 1024, not {threads}")));
        }
        if !(1e-6..=1e6).contains(epsilon) {
            return Err(refuse(format!("`epsilon` must lie between 0.000001 and 1000000, not {epsilon}")));
        }
        let mut options = Options::default();
        (options.threads, options.seed, options.epsilon) = (*threads, *seed, *epsilon);
        options.search = match search.as_str() {
            "auto" => Search::Auto,
            "greedy" => Search::Greedy,
            "lookahead" => Search::Lookahead,
            "width" => Search::Width,
            "dstar-lite" => Search::DStarLite,
            _ => {
                return Err(refuse(format!(
                    "`search` is auto, greedy, lookahead, width or dstar-lite, not `{search}`"
                )));
            }
        };
        Ok(options)
    }
}

/// Calls a function of `replan.errors` that makes an exception.
pub fn exception(maker: &str, argument: &str) -> PyErr {
    Python::attach(|py| {
        let made = py.import("replan.errors").and_then(|errors| errors.call_method1(maker, (argument,)));
        made.map_or_else(|failure| failure, PyErr::from_value)
    })
}

pub fn raise(error: Error) -> PyErr {
    exception("_from_document", &wire::error_json(&error))
}

pub fn refuse(message: impl AsRef<str>) -> PyErr {
    exception("InputError", message.as_ref())
}

pub fn from_json<T: DeserializeOwned>(what: &str, text: &str) -> PyResult<T> {
    // By way of a value, so that the message names no line of JSON that the caller never wrote.
    let read = serde_json::from_str(text).and_then(serde_json::from_value);
    read.map_err(|cause| refuse(format!("in the {what}: {cause}")))
}
