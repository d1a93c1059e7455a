//! Reads the manifest of format 1, whose methods had no options. Its rows need no change.

use super::{Competitor, Method, Mode};
use serde::Deserialize;
use serde_json::Value;

/// `None` if it is damaged.
pub(crate) fn upgrade(manifest: &mut Value) -> Option<()> {
    let mode = Mode::deserialize(&manifest["mode"]).ok()?;
    for method in manifest.get_mut("methods")?.as_array_mut()?.iter_mut().filter(|it| it.get("outside").is_none()) {
        let name = method.get("search").or(method.get("trigger")).unwrap_or(method).as_str()?;
        *method = serde_json::to_value(Competitor::Own(Method::parse(name, mode).ok()?)).ok()?;
    }
    manifest["timings"] = 1.into();
    Some(())
}
