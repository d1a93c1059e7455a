import pickle

import pytest

import replan

DOMAIN = """(define (domain van) (:requirements :fluents)
  (:predicates (at ?a) (seen ?a) (road ?a ?b)) (:functions (fuel))
  (:action drive :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b) (>= (fuel) 4))
    :effect (and (not (at ?a)) (at ?b) (seen ?b) (decrease (fuel) 4))))"""
PROBLEM = """(define (problem hills) (:domain van) (:objects camp east west)
  (:init (at camp) (= (fuel) 10) (road camp east) (road east camp) (road camp west) (road west camp))
  (:goal (and (seen east) (seen west))))"""


def test_a_diagnosis_has_the_conflict_and_a_fix_that_works():
    planner = replan.Planner(DOMAIN, PROBLEM)
    found = planner.diagnose(may_change="fuel")
    assert (found.status, found.plan, found.all_conflicts) == ("unsolvable", None, True)
    assert found.conflicts == [replan.Conflict(goals=["(seen east)", "(seen west)"], minimal=True)]
    assert [(str(fix), fix.minimal) for fix in found.fixes] == [("raise (fuel) from 10 to 12", True)]
    assert "raise (fuel)" in str(found)
    assert found.render("html").startswith("<!DOCTYPE")
    assert pickle.loads(pickle.dumps(found)).fixes == found.fixes
    planner.apply_fix(found.fixes[0])
    assert planner.validate(found.fixes[0].plan)
    assert len(planner.diagnose().plan) == 3


def test_a_cause_leads_from_the_goal_to_its_root():
    planner = replan.Planner(DOMAIN, PROBLEM.replace("(road camp west)", ""))
    (cause,) = planner.diagnose(fixes=0).causes
    assert (cause.goal, cause.chain) == ("(seen west)", [("(drive camp west)", "(road camp west)")])
    assert str(cause) == planner.solve().reason


def test_a_contrast_prices_a_step():
    planner = replan.Planner(DOMAIN, PROBLEM.replace("(fuel) 10", "(fuel) 16"))
    longer = planner.why_not(["(drive east camp)", "(drive west camp)"])
    assert (len(longer.best), len(longer.plan), longer.extra_cost, longer.optimal) == (3, 4, 1, True)
    assert planner.why_not(without="(drive * east)").status == "unsolvable"


def test_bad_arguments_are_refused():
    planner = replan.Planner(DOMAIN, PROBLEM)
    with pytest.raises(replan.InputError, match="did you mean `fuel`"):
        planner.diagnose(never_change="feul")
    with pytest.raises(TypeError, match="must be a replan"):
        planner.apply_fix({"true": []})
