//! A road closes halfway through a delivery round. Mend the plan, and see what planning afresh would have saved.

use replan::repair::RepairOptions;
use replan::{Budget, Plan, Planner, Problem, Source};
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let domain = Source::new("courier.pddl", include_str!("../domains/courier.pddl"));
    let problem = Source::new("courier-small.pddl", include_str!("../problems/courier-small.pddl"));
    let plan = Plan::parse(&Source::new("courier-small.plan", include_str!("../problems/courier-small.plan")))?;
    let mut planner = Planner::new(Problem::parse(&domain, &problem)?);

    let remaining = planner.problem_mut().advance(&plan, 5)?;
    planner.problem_mut().set_fact("(road bridge harbour)", false)?;

    let comparison = planner.compare(&remaining, &RepairOptions::default(), &Budget::unlimited())?;
    let repair = &comparison.repair.result;
    repair.broken.iter().for_each(|flaw| println!("broken: {}", flaw.message()));
    let mended = &repair.outcome.solution().ok_or("the round cannot be finished")?.plan;
    print!("{mended}");
    repair.diff.removed.iter().for_each(|&at| println!("- {}", remaining.steps()[at]));
    repair.diff.added.iter().for_each(|&at| println!("+ {}", mended.steps()[at]));
    println!("{:?}: {}", comparison.recommendation.ok_or("neither plan will do")?, comparison.reason);
    Ok(())
}
