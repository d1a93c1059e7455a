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


def test_an_unusable_revoke_holds_the_steps_that_need_permission(courier, plan):
    monitor = replan.Monitor(*courier, plan=plan, rules='[[authority]]\nname = "licence"')
    assert monitor.handle({"event": "revoke", "by": "licence"}).decision == "rejected"
    assert monitor.next().decision == "escalate"
    monitor.handle({"event": "grant"})
    with pytest.raises(replan.InputError, match="finite"):
        monitor.handle({"event": "revoke", "time": float("nan")})
    assert monitor.next().decision == "escalate"
    monitor.handle({"event": "grant"})
    assert monitor.next().decision == "dispatch"


def test_no_two_runs_share_a_key(courier):
    first, second = (replan.Monitor(*courier).next() for _ in range(2))
    assert first.step == second.step and first.key != second.key


def test_bad_events_are_rejected_and_bad_settings_refused(courier):
    monitor = replan.Monitor(*courier)
    assert monitor.handle({"event": "dance"}).decision == monitor.done("nothing").decision == "rejected"
    with pytest.raises(replan.InputError, match="retrys"):
        replan.Monitor(*courier, retrys=1)


def test_a_canceller_ends_searches_until_it_is_replaced(courier):
    canceller = replan.Canceller()
    canceller.cancel()
    monitor = replan.Monitor(*courier, canceller=canceller)
    assert monitor.reply.decision == "escalate" and not monitor.reply.plan
    monitor.canceller = None
    assert monitor.handle({"event": "replan"}).plan


def test_the_search_and_the_trigger_are_chosen_as_on_the_command_line(courier):
    with pytest.raises(replan.InputError, match=r"position|navigation"):
        replan.Monitor(*courier, search="dstar-lite")
    monitor = replan.Monitor(*courier, search="greedy", trigger="every-2")
    for _ in range(3):
        monitor.done(monitor.next())
    assert monitor.reply.searches == 2


def test_a_journal_resumes_a_run(courier, tmp_path):
    journal = tmp_path / "run.jsonl"
    with replan.Monitor(*courier, journal=journal) as monitor:
        monitor.done(monitor.next())
        sent = monitor.next()
        with pytest.raises(replan.InputError, match="another monitor"):
            replan.Monitor(*courier, journal=journal)
    with pytest.raises(replan.InputError, match="closed"):
        monitor.next()
    with journal.open("a") as file:
        file.write('{"version":1,"rec')
    with pytest.warns(UserWarning, match="torn"), replan.Monitor(*courier, journal=str(journal)) as resumed:
        assert (resumed.reply.decision, resumed.reply.step, resumed.reply.plan) == ("reconcile", sent.step, sent.plan)
        assert resumed.reply.key == sent.key
        resumed.done(sent)
    assert replan.Monitor(*courier, journal=journal).reply.plan == sent.plan[1:]


def test_a_file_that_is_not_this_runs_journal_is_left_alone(courier, tmp_path):
    journal, notes = tmp_path / "run.jsonl", tmp_path / "notes"
    replan.Monitor(*courier, journal=journal).close()
    notes.write_text("buy milk")
    for path, cause in [(journal, "retries"), (notes, "not a journal")]:
        before = path.read_bytes()
        with pytest.raises(replan.InputError, match=cause):
            replan.Monitor(*courier, journal=path, retries=0)
        assert path.read_bytes() == before
    notes.write_text("")
    with pytest.raises(replan.InputError, match="overwrite the input"):
        replan.Monitor(*courier, rules=notes, journal=notes)
    with pytest.raises(replan.InputError, match="regular file") as caught:
        replan.Monitor(*courier, journal=tmp_path)
    assert caught.value.kind == "io"


def test_a_goal_out_of_reach_is_dropped_and_can_be_cancelled(courier, plan):
    monitor = replan.Monitor(*courier, plan=plan, partial=True, priorities={"(at books school)": 3}, change_cost=1)
    reply = monitor.observe(false=["(road bridge harbour)", "(road school harbour)"])
    assert reply.dropped_goals == ["(at flour harbour)"] and reply.plan
    assert monitor.change_goals(remove="(at flour harbour)").dropped_goals == []
