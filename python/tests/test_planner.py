import pickle
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import replan

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["airlift", "courier", "foundry", "irrigation"])
def test_a_plan_is_valid_as_an_object_and_as_text(name):
    files = ROOT / f"domains/{name}.pddl", ROOT / f"problems/{name}-small.pddl"
    result = replan.solve(*files)
    for form in (result.plan, str(result.plan), pickle.loads(pickle.dumps(result.plan))):
        verdict = replan.validate(*files, form)
        assert verdict and verdict.cost == pytest.approx(result.cost)
    assert "<svg" in result._repr_html_()


def test_anytime_improves_to_the_optimum_and_calls_back_on_this_thread(planner):
    best, heard = planner.solve(optimal=True), []
    last = planner.solve(anytime=True, on_plan=lambda it: heard.append((it.cost, threading.current_thread())))
    costs = [cost for cost, _ in heard]
    assert best.optimal and costs == sorted(set(costs), reverse=True) and costs[-1] == last.cost == best.cost
    assert {thread for _, thread in heard} == {threading.current_thread()}


def test_anytime_bounds_never_pass_the_optimum(planner):
    best, heard = planner.solve(optimal=True), []
    last = planner.solve(anytime=True, on_plan=heard.append)
    assert last.bound == best.cost
    assert all(it.bound is None or it.bound <= best.cost for it in heard)
    assert [it["cost"] for it in last.document["improvements"]] == [it.cost for it in heard]


def test_several_plans_differ_and_the_cheapest_come_in_order(planner):
    for optimal in (False, True):
        result = planner.solve(top_k=3, optimal=optimal)
        costs = [it.cost for it in result.plans]
        assert costs == sorted(costs) == [planner.validate(it.plan).cost for it in result.plans]
        assert len({tuple(sorted(map(str, it.plan))) for it in result.plans}) == 3
        assert result.plan == result.plans[0].plan
    assert planner.solve().plans == []
    with pytest.raises(replan.InputError, match="top_k"):
        planner.solve(top_k=0)


def test_a_bound_on_cost_is_met_or_refuted_and_lasts_one_call(planner):
    best = planner.solve(optimal=True).cost
    assert planner.solve(max_cost=best).cost == best
    assert planner.solve(max_cost=best - 0.5).status == "unsolvable"
    assert planner.solve().cost >= best
    with pytest.raises(replan.InputError, match="must be finite"):
        planner.solve(max_cost=float("inf"))


def test_errors_name_their_place(courier):
    domain, problem = courier
    with pytest.raises(replan.InputError, match="did you mean") as caught:
        replan.solve(domain, problem.read_text().replace("(at van1 depot)", "(at van1 dpot)", 1))
    assert (caught.value.diagnostics[0].file, caught.value.diagnostics[0].line) == ("<problem>", 16)
    assert pickle.loads(pickle.dumps(caught.value)).diagnostics == caught.value.diagnostics
    with pytest.raises(replan.InputError, match="pathlib"):
        replan.solve(str(domain), str(problem))
    assert replan.solve(domain.read_text().encode("utf-16"), problem)


@pytest.mark.parametrize(
    "options",
    [
        {"time_limit": -1},
        {"time_limit": float("nan")},
        {"threads": 0},
        {"threads": -1},
        {"seed": -1},
        {"seed": 2**64},
        {"memory_limit": 0},
        {"memory_limit": -1},
        {"search": "best"},
        {"epsilon": 0},
        {"optimal": True, "anytime": True},
    ],
)
def test_bad_options_are_refused(courier, options):
    with pytest.raises(replan.InputError, match=next(iter(options))):
        replan.solve(*courier, **options)


def test_no_plan_is_told_apart_from_no_answer(planner, endless):
    planner.remove_action("drive")
    for result, error in [
        (planner.solve(), replan.UnsolvableError),
        (endless.solve(time_limit=0.01), replan.NoAnswerError),
    ]:
        assert not result
        with pytest.raises(error):
            _ = result.plan


def test_the_empty_plan_is_an_answer(planner):
    planner.set_goal("(at van1 depot)")
    result = planner.solve()
    assert result and len(result.plan) == 0


def test_edits_reuse_the_grounding_and_leave_old_plans_drawable(planner):
    first = planner.solve()
    planner.update(true=["(at van1 school)"], false=["(at van1 depot)"])
    second = planner.solve()
    assert second.statistics.reused_grounding and not first.statistics.reused_grounding
    assert second.plan[0].args[:2] == ("van1", "school")
    assert not planner.validate(first.plan) and "<svg" in first.plan._repr_html_()


def test_an_edit_that_fails_changes_nothing(planner):
    before = planner.to_pddl()
    with pytest.raises(replan.InputError, match="moon"):
        planner.update(true=["(at van1 mill)"], false=["(at van1 moon)"])
    assert planner.to_pddl() == before


def test_a_problem_is_built_in_code(courier):
    planner = replan.Planner(courier[0])
    for name, kind in [("a", "place"), ("b", "place"), ("v", "van")]:
        planner.add_object(name, kind)
    planner.update(true=["(at v a)", "(road a b)"], values={"(distance a b)": 4})
    planner.set_goal("(at v b)")
    planner.set_metric("minimize (total-cost)")
    result = planner.solve()
    assert (str(result.plan), result.cost) == ("(drive v a b)\n", 4)
    assert replan.Link(0, "goal", "(at v b)") in result.links


def test_validate_and_explain(planner, plan):
    flaw = planner.validate(plan[1:]).flaw
    assert (flaw.step, flaw.condition) == (0, "(at van1 mill)")
    with pytest.raises(replan.InvalidPlanError, match="at van1 mill"):
        planner.explain(plan[1:])
    verdict = planner.validate(plan, rules='[[forbid]]\naction = "(drive * bridge *)"')
    assert not verdict and verdict.flaw is None and len(verdict.violations) == 1
    explanation = planner.explain(plan, after=11)
    assert replan.Link(0, 1, "(at van1 mill)") in explanation.links and "(road mill depot)" in explanation.footprint
    assert "digraph" in explanation.render("dot")


def test_repair_and_compare(planner, plan):
    rest = planner.advance(plan, 5)
    assert planner.repair(rest).distance == 0
    planner.set_fact("(road bridge harbour)", False)
    repair = planner.repair(rest, min_distance=True)
    assert planner.validate(repair.plan) and repair.minimal and repair.broken[0].condition == "(road bridge harbour)"
    assert "(drive van1 bridge harbour)" in repair.removed and repair.distance == len(repair.added + repair.removed)
    comparison = planner.compare(rest, forbid=["(drive van1 market school)"])
    for side in (comparison.repair, comparison.scratch):
        assert planner.validate(side.plan) and "(drive van1 market school)" not in str(side.plan)
    with pytest.raises(replan.InputError, match="forbad"):
        planner.compare(rest, forbad=[])


def test_a_bail_out_can_be_followed():
    domain = """(define (domain air) (:requirements :durative-actions) (:predicates (up) (clear) (down))
        (:durative-action fly :duration (= ?duration 10) :condition (over all (clear))
            :effect (and (at start (up)) (at end (down))))
        (:durative-action divert :duration (= ?duration 2) :condition (at start (up)) :effect (at end (down))))"""
    planner = replan.Planner(domain, "(define (problem p) (:domain air) (:init (clear)) (:goal (down)))")
    rest = planner.advance_to("0: (fly) [10]", 4)
    assert "(fly) is running, and ends at 6." in planner.to_pddl()[1]
    planner.set_fact("(clear)", False)
    repair = planner.repair(rest, bail_outs=[("(fly)", "(divert)")])
    assert repair.interrupted == ["(fly)"] and not planner.validate(repair.plan)
    planner.interrupt(repair.interrupted)
    assert planner.validate(repair.plan)


def test_timed_changes_can_be_taken_back(planner, plan):
    planner.set_fact("(road depot market)", False, at=0.5)
    assert not planner.validate(plan)
    planner.clear_timed_changes()
    assert planner.validate(plan)


def test_a_repair_says_which_constraint_the_old_plan_misses(planner, plan):
    (unmet,) = planner.repair(plan, forbid="(drive van1 bridge harbour)").unmet
    assert "(drive van1 bridge harbour)" in unmet


COUNTER = "(define (domain d) (:requirements :fluents) (:functions (f)) (:action up :effect (increase (f) 1)))"
TWICE = "(define (problem p) (:domain d) (:init (= (f) 0) (= (f) 4)) (:goal (= (f) 5)))"


@pytest.mark.parametrize(
    ("call", "more"),
    [(it, ()) for it in (replan.solve, replan.Planner, replan.Monitor)]
    + [(it, ("(up)",)) for it in (replan.validate, replan.explain, replan.repair)],
)
def test_whatever_reads_pddl_can_be_lenient_and_warns(call, more):
    with pytest.raises(replan.InputError, match="lenient"):
        call(COUNTER, TWICE, *more)
    with pytest.warns(replan.InputWarning, match="two initial values") as caught:
        assert call(COUNTER, TWICE, *more, lenient=True)
    assert (caught[0].filename, caught[0].message.diagnostic.file) == (__file__, "<problem>")


def test_limits_hold_while_the_files_are_read():
    objects = " ".join(f"o{n}" for n in range(50_000))
    problem = f"(define (problem p) (:domain d) (:objects {objects}) (:goal (and)))"
    for result in (replan.solve(COUNTER, problem, memory_limit=2), replan.repair(COUNTER, problem, [], memory_limit=2)):
        assert (result.status, result.reason, result.statistics.grounding_seconds) == ("stopped", "memory", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_the_default_memory_limit_heeds_the_process_limit():
    script = """if True:
        import resource, replan
        mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (mapped + (300 << 20),) * 2)
        domain = "(define (domain d) (:predicates (p ?a ?b ?c)) (:action a :effect (forall (?a ?b ?c) (p ?a ?b ?c))))"
        objects = " ".join(f"o{n}" for n in range(500))
        result = replan.solve(domain, f"(define (problem p) (:objects {objects}) (:goal (p o1 o2 o3)))")
        print(result.status, result.reason)"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert run.stdout == "stopped memory\n", run.stderr


@pytest.mark.parametrize("number", [0, 1e-30, 1e-10, 10 / 3, 1_700_000_001.001, 1e25])
def test_a_printed_plan_is_read_back(number):
    plan = replan.Plan([replan.Step("go", ("dock:1",), number, number)])
    assert replan.Plan.parse(str(plan)) == plan and "e" not in str(plan) and "[" in str(plan)


def test_a_repair_keeps_the_users_own_steps():
    case = ROOT / "tests/cases/safe-own-step-repair"
    planner, plan = replan.Planner(case / "domain.pddl", case / "problem.pddl"), case / "plan.txt"
    own = planner.own_steps(plan)
    planner.set_fact("(up mail)", False)
    assert own == [0] and str(planner.repair(plan).plan[0]) == "(backup orders)"
    assert planner.repair(plan, own=own).plan == planner.repair(plan).plan != planner.repair(plan, own=[]).plan
