//! The competition format, and POPF's.

use super::Plan;
use std::fmt;

/// The spacing and the duration that POPF gives instantaneous steps.
const POPF_INSTANT: f64 = 0.001;

/// A time with three to nine decimals, and no exponent.
struct Time(f64);

impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The shortest exact spelling avoids the binary noise that nine decimals of a large time would show.
        let shortest = (self.0 + 0.0).to_string();
        let decimals = shortest.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let text = if decimals > 9 { format!("{:.9}", self.0) } else { shortest };
        let (whole, decimals) = text.split_once('.').unwrap_or((&text, ""));
        write!(out, "{whole}.{:0<3}", decimals.trim_end_matches('0'))
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for step in &self.steps {
            step.time.iter().try_for_each(|&time| write!(out, "{}: ", Time(time)))?;
            write!(out, "{step}")?;
            step.duration.iter().try_for_each(|&duration| write!(out, " [{}]", Time(duration)))?;
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Plan {
    /// The plan as POPF prints it, for the readers in ROSPlan and PlanSys2. `seconds` is the planning time.
    ///
    /// Every step gets a time and a duration: steps without are 0.001 apart and last 0.001.
    pub fn to_popf(&self, seconds: f64) -> String {
        let lines = self.steps.iter().enumerate().map(|(index, step)| {
            let time = step.time.unwrap_or(index as f64 * POPF_INSTANT);
            format!("{}: {step}  [{}]\n", Time(time), Time(step.duration.unwrap_or(POPF_INSTANT)))
        });
        format!(";;;; Solution Found\n; Time {seconds:.2}\n{}", lines.collect::<String>())
    }
}
