//! Solve a problem, change it, and solve it again without grounding again.

use replan::{Budget, Planner, Problem, Source};
use std::error::Error;
use std::time::Duration;

fn main() -> Result<(), Box<dyn Error>> {
    let domain = Source::new("courier.pddl", include_str!("../domains/courier.pddl"));
    let problem = Source::new("courier-small.pddl", include_str!("../problems/courier-small.pddl"));
    let problem = Problem::parse(&domain, &problem)?;
    print!("{}", problem.solve()?.into_solution().ok_or("there is no plan")?.plan);

    let mut planner = Planner::new(problem);
    for place in ["harbour", "mill", "bridge"] {
        planner.problem_mut().set_goal(&format!("(at books {place})"))?;
        let outcome = planner.solve(&Budget::unlimited().with_time(Duration::from_secs(1)))?;
        let steps = outcome.solution().ok_or("there is no plan")?.plan.steps().len();
        println!("; books to the {place}: {steps} steps, grounding reused: {}", planner.statistics().reused_grounding);
    }
    Ok(())
}
