import pytest

import replan


def test_a_run_survives_a_closed_road(courier, plan):
    monitor = replan.Monitor(*courier, plan=plan)
    assert (monitor.reply.searches, len(monitor.reply.plan)) == (0, len(plan))
    assert monitor.observe(false=["(road market school)"]).decision == "continue"
    assert monitor.observe(false=["(road bridge harbour)"]).decision in ("repair", "reconstruct")
    done = []
    while (reply := monitor.next()).decision == "dispatch":
        done.append(reply.action)
        monitor.done(reply)
    world = replan.Planner(*courier)
    world.update(false=["(road market school)", "(road bridge harbour)"])
    assert reply.decision == "finished" and world.validate(done)


def test_rules_hold_a_step_back_until_it_is_approved(courier, plan):
    monitor = replan.Monitor(*courier, plan=plan, rules='[[approval]]\naction = "drive"', key_prefix="round")
    held = monitor.next()
    assert held.decision == "escalate"
    monitor.approve("ada", held.revision)
    sent = monitor.next()
    assert sent.decision == "dispatch" and sent.step.startswith("round")


def test_bad_events_are_rejected_and_bad_settings_refused(courier):
    monitor = replan.Monitor(*courier)
    assert monitor.handle({"event": "dance"}).decision == monitor.done("nothing").decision == "rejected"
    with pytest.raises(replan.InputError, match="retrys"):
        replan.Monitor(*courier, retrys=1)
