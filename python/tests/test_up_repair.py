from fractions import Fraction

import pytest
from unified_planning import shortcuts as up
from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.plans import SequentialPlan, TimeTriggeredPlan

from replan import InputError
from replan.up import ReplanEngine


def shop():
    """Either of two goods can be bought, but not both. The first has a dear and a cheap seller."""
    problem = up.Problem()
    coin = problem.add_fluent("Coin", default_initial_value=True)
    tea, jam = (problem.add_fluent(name, default_initial_value=False) for name in ("Tea", "Jam"))
    costs = {}
    for name, good, cost in [("dear", tea, Fraction(2, 3)), ("cheap", tea, Fraction(1, 3)), ("jam", jam, 1)]:
        action = up.InstantaneousAction(f"buy_{name}")
        action.add_precondition(coin)
        action.add_effect(coin, False)
        action.add_effect(good, True)
        problem.add_action(action)
        costs[action] = cost
    problem.add_quality_metric(up.MinimizeActionCosts(costs))
    problem.add_goal(tea)
    return problem, jam, SequentialPlan([problem.action("buy_dear")()])


def names(plan):
    return [step.action.name for step in plan.actions]


def test_prices_are_in_the_units_of_the_metric():
    problem, _, old = shop()
    for price, action in [(0.1, "buy_cheap"), (0.2, "buy_dear")]:
        assert names(ReplanEngine(objective="balanced", change_cost=price).repair(problem, old).plan) == [action]
    front = ReplanEngine(front=True).repair(problem, old).front
    assert [(it.distance, it.cost) for it in front] == [(0, Fraction(2, 3)), (2, Fraction(1, 3))]


def test_a_partial_plan_is_never_a_solution():
    problem, jam, old = shop()
    problem.add_goal(jam)
    engine = ReplanEngine(partial=True, priorities={jam: 3})
    for result in engine.solve(problem), engine.repair(problem, old), *engine.get_solutions(problem, timeout=2):
        assert result.status == Status.UNSOLVABLE_INCOMPLETELY and result.plan is None
        assert names(result.partial_plan) == ["buy_jam"] and result.dropped_goals == problem.goals[:1]
        assert "(Tea)" in result.log_messages[0].message


def test_a_promise_moves_a_valid_plan():
    problem, work = up.Problem(), up.DurativeAction("work")
    done = problem.add_fluent("Done", default_initial_value=False)
    work.set_fixed_duration(5)
    work.add_effect(up.EndTiming(), done, True)
    problem.add_action(work)
    problem.add_goal(done)
    result = ReplanEngine(promises={done: 8}).repair(problem, TimeTriggeredPlan([(Fraction(20), work(), Fraction(5))]))
    assert result.plan.timed_actions[0][0] <= 3


@pytest.mark.parametrize("params", [{"objective": "cheap"}, {"change_cost": -1}, {"anytime": True}, {"margin": -1}])
def test_bad_parameters_are_refused_at_once(params):
    with pytest.raises(InputError):
        ReplanEngine(**params)
