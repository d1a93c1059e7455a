import pickle

import pytest

import replan

DOCK = """(define (domain dock) (:requirements :durative-actions :timed-initial-literals)
  (:predicates (open) (free ?m) (can ?m ?c) (landed ?c))
  (:durative-action Unload :parameters (?m ?c) :duration (= ?duration 10)
    :condition (and (at start (free ?m)) (at start (can ?m ?c)) (over all (open)))
    :effect (and (at start (not (free ?m))) (at end (free ?m)) (at end (landed ?c)))))"""
DAY = """(define (problem day) (:domain dock) (:objects M n A b c d)
  (:init (free m) (free n) (can m a) (can m b) (can m c) (can m d) (at 100 (open)) (at 140 (not (open))))
  (:goal (and (landed a) (landed b) (landed c))))"""
OLD = "101: (unload m a) [10]\n112: (unload m b) [10]\n123: (unload m c) [10]\n"


@pytest.fixture
def dock() -> replan.Planner:
    return replan.Planner(DOCK, DAY)


def starts(result: replan.Result) -> dict[str, float]:
    return {step.args[1]: step.time for step in result.plan}


def test_balanced_front_and_cheaper(planner, plan):
    planner.update(values={"(distance depot mill)": 30, "(distance mill depot)": 30})
    near = planner.repair(plan, front=True, cheaper=True)
    assert near.distance == 0 and near.prices is None and near.cheaper.cost < near.cost
    points = near.front.points
    assert points[0].distance == 0 and len(points) > 1 and near.front.scratch.from_scratch
    assert all(planner.validate(point.plan).cost == point.cost for point in points)
    assert "Cost against distance" in near.to_html()
    assert pickle.loads(pickle.dumps(near)) == near

    heard = []
    cheap = planner.repair(
        plan, objective="balanced", change_cost=0.5, anytime=True, time_limit=2, on_plan=heard.append
    )
    assert cheap.cost < near.cost and cheap.prices.change_cost == 0.5 and heard[-1].plan == cheap.plan
    assert planner.compare(plan, objective="balanced").scratch.stability is not None


def test_partial_plans_follow_priorities_and_leave_the_planner_as_it_was(dock):
    dock.add_goal("(landed d)")
    for result in (
        dock.solve(partial=True, priorities={"(landed d)": 5}),
        dock.repair(OLD, partial=True, priorities={"(landed d)": 5}),
    ):
        assert result.status == "partial" and len(result.dropped_goals) == 1 and "d" in starts(result)
        assert result.dropped[0].reason and result.links and "<svg" in result._repr_html_()
    assert replan.validate(DOCK, result.saved_problem(), result.plan)
    assert len(dock.goals) == 4 and not dock.solve(time_limit=1)


def test_stability_promises_freeze_and_margins(dock):
    promised = dock.repair(OLD, promises={"(landed c)": 112})
    assert starts(promised)["c"] <= 102 and promised.stability.reversed_pairs > 0
    assert any(shift.old_step == 2 and shift.by < 0 for shift in promised.stability.shifts)
    assert not dock.repair(OLD, promises={"(landed c)": 112}, freeze=105, time_limit=2)
    assert min(starts(dock.solve(window_margin=3)).values()) >= 103
    first, second, _ = sorted(starts(dock.repair(OLD, margin=2)).values())
    assert second - first >= 12
    dock.update(true="(can n c)", false="(can m c)")
    (goal,) = dock.repair(OLD).stability.reassigned
    assert (goal.goal, goal.old_resource, goal.new_resource) == ("(landed c)", "m", "n")


def test_a_changed_world_is_saved_and_resumed_on_the_original_clock(dock):
    rest = dock.advance_to(OLD, 105)
    dock.move_timed_changes({"(at 140 (not (open)))": 125})
    dock.add_timed_change("(at 200 (open))")
    repair = dock.repair(rest)
    assert dock.now == repair.now == 105 and starts(repair)["c"] >= 95
    assert ",Unload,M c,M,moved,2,123\n" in repair.to_csv() and "123 to 133" in repair.to_html()
    assert repair.plan.to_csv().splitlines()[-1].startswith("2,200")
    saved, plan = repair.saved_problem(), repair.plan.delayed(repair.now)
    assert saved == dock.saved_problem(repair.plan) and replan.validate(DOCK, saved, plan)
    assert replan.Planner(DOCK, saved).now == 105 and replan.repair(DOCK, saved, plan).plan == repair.plan
    with pytest.raises(replan.InputError, match="starts in the past"):
        replan.repair(DOCK, saved, OLD)
    dock.remove_timed_change("(at 200 (open))")
    assert not dock.validate(repair.plan)


def test_goals_are_edited_singly(dock):
    dock.remove_goal("(landed b)")
    dock.remove_object("c", with_goals=True)
    assert dock.goals == ["(landed a)"] and list(starts(dock.repair(OLD))) == ["a"]


def test_an_explanation_has_timings_and_resources(dock):
    explanation = dock.explain(OLD)
    assert explanation.resources == ["m"] * 3
    assert (explanation.timings[2].closing.time, explanation.timings[2].closing.distance) == (140, 7)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"objective": "cheap"}, "`objective` must be"),
        ({"priorities": {"(landed a)": 2}}, "partial=True"),
        ({"partial": True, "priorities": {"(landed d)": 2}}, "not among the goals"),
        ({"freeze": -1}, "freeze"),
        ({"margin": -1}, "`margin`"),
        ({"anytime": True, "front": True}, "leaves no time"),
    ],
)
def test_bad_options_are_named(dock, options, words):
    with pytest.raises(replan.InputError, match=words):
        dock.repair(OLD, **options)
