//! A robot crosses a warehouse that it has never seen, and mends its route as shelves come into view.

use replan::path::{DStarLite, Grid, Moves, Router};
use replan::{Budget, Source};
use std::error::Error;

const SENSOR_RADIUS: u32 = 2;

fn main() -> Result<(), Box<dyn Error>> {
    let source = Source::new("warehouse.map", include_str!("../problems/maps/warehouse.map"));
    let world = Grid::read(&source, Moves::Eight)?;
    let (mut here, goal) = world.node(0, 0).zip(world.node(23, 11)).ok_or("the map is too small")?;
    let (mut belief, mut router, budget) = (world.unexplored(), DStarLite::new(), Budget::unlimited());

    while here != goal {
        router.changed(belief.sense(&world, here, SENSOR_RADIUS));
        let mut expanded = 0;
        let answer = router.route_watching(&belief, here, goal, &budget, |_| expanded += 1);
        let route = answer.map_err(|stop| stop.to_string())?.ok_or("there is no way to the goal")?;
        println!("at {:?}: {:.2} to go, {expanded} cells searched", world.position(here), route.cost);
        here = route.nodes[1];
    }
    println!("arrived at {:?}", world.position(goal));
    Ok(())
}
