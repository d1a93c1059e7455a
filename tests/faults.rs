//! Ten thousand seeded episodes against a simulated world that misbehaves.
//!
//! The test keeps its own account of what the monitor has been told, and holds every dispatch against it.

mod monitoring;

use fastrand::Rng;
use monitoring::{ROADS, plan, roads, rules};
use replan::monitor::{Criterion, Decision, Event, Observation, Reply, Setup};
use replan::wire::Journal;
use replan::{Budget, Problem};
use std::collections::{BTreeMap, BTreeSet};

const RULES: &str = "
[[risk]]\naction = 'pay'\nclass = 'financial'
[[authority]]\nname = 'treasury'\nrisk = 'financial'
[[approval]]\naction = 'pay'\nby = 'chief'
[[forbid]]\naction = '(move d h)'
[trust]\nmap = 1.0\npatrol = 0.95\nrumour = 0.6";
const PLACES: [&str; 5] = ["s", "a", "b", "c", "d"];
/// Faults stop after so many turns, and the run must then finish.
const STORMY_TURNS: usize = 14;

/// What really holds.
#[derive(Default)]
struct World {
    at: String,
    closed: BTreeSet<&'static str>,
    payments: BTreeMap<String, u32>,
    /// The service carries out whatever it is sent, and can say afterwards whether it has.
    carried_out: BTreeSet<String>,
}

impl World {
    fn carry_out(&mut self, id: &str, action: &[&str]) -> bool {
        match action {
            ["move", from, to] if self.at == *from && !self.closed.contains(&*format!("{from} {to}")) => {
                self.at = (*to).to_owned()
            }
            ["pay", bill] => *self.payments.entry((*bill).to_owned()).or_default() += 1,
            _ => return false,
        }
        assert!(self.carried_out.insert(id.to_owned()), "{id} has had its effect twice");
        true
    }
}

/// What the monitor has been told by those whom it trusts.
#[derive(Default)]
struct Told {
    at: String,
    /// Effective time, end, road and whether it is open.
    roads: Vec<(f64, f64, &'static str, bool)>,
    revoked: bool,
    approved: bool,
    actions: BTreeMap<String, String>,
    unsettled: BTreeSet<String>,
}

struct Episode<'t> {
    task: &'t (Problem, Setup),
    random: Rng,
    stormy: bool,
    now: f64,
    disk: Vec<u8>,
    journal: Journal,
    world: World,
    told: Told,
    seen: &'t mut BTreeMap<String, u32>,
}

fn open((problem, setup): &(Problem, Setup), disk: &mut Vec<u8>) -> (Journal, Reply) {
    let (journal, sound, first) =
        Journal::open(problem.clone(), setup, &disk[..], &Budget::unlimited(), &mut |_| {}).unwrap();
    disk.truncate(sound as usize);
    disk.extend(first.record.bytes());
    (journal, first.reply)
}

fn words(action: &str) -> Vec<&str> {
    action.trim_matches(['(', ')']).split(' ').collect()
}

impl Episode<'_> {
    fn fault(&mut self, name: &str, percent: u8) -> bool {
        let happens = self.stormy && self.random.u8(..100) < percent;
        *self.seen.entry(name.to_owned()).or_default() += u32::from(happens);
        happens
    }

    /// A kill leaves none, part or all of the receipt on disk, and loses the reply. The event is then sent again.
    fn send(&mut self, event: &Event) -> Reply {
        self.now += 1.0;
        let answer = self.journal.handle(&event.clone().at(self.now), &Budget::unlimited(), &mut |_| {});
        if !self.fault("kill", 3) {
            self.disk.extend(answer.record.bytes());
            *self.seen.entry(answer.reply.decision.to_string()).or_default() += 1;
            return answer.reply;
        }
        let length = answer.record.len();
        self.disk.extend(answer.record.bytes().take([0, self.random.usize(..=length), length][self.random.usize(..3)]));
        self.journal = open(self.task, &mut self.disk).0;
        self.send(event)
    }

    fn check_dispatch(&mut self, id: &str, action: &str) {
        let told = &mut self.told;
        assert_eq!(told.actions.entry(id.to_owned()).or_insert(action.to_owned()), action, "an ID names one step");
        assert!(told.unsettled.iter().all(|other| told.actions[other] != action), "{action} is sent again unsettled");
        match words(action)[..] {
            ["move", from, to] => {
                let road = format!("{from} {to}");
                let reports = told.roads.iter().filter(|it| it.2 == road && it.0 <= self.now && self.now < it.1);
                assert!(
                    reports.max_by(|a, b| a.0.total_cmp(&b.0)).is_none_or(|it| it.3),
                    "{road} is known to be closed"
                );
                assert!(told.at == from && road != "d h", "{action} is sent at {}", told.at);
            }
            _ => assert!(told.approved && !told.revoked && told.unsettled.is_empty(), "{action} is not authorised"),
        }
        told.unsettled.insert(id.to_owned());
    }

    fn dispatch(&mut self, id: &str, action: &str) {
        self.check_dispatch(id, action);
        let succeeds = !self.fault("failure", 8) && self.world.carry_out(id, &words(action));
        if self.fault("timeout", 12) {
            self.send(&Event::unknown(id));
        } else if !self.fault("missing receipt", 12) {
            self.settle(id, action, succeeds);
        }
    }

    fn settle(&mut self, id: &str, action: &str, happened: bool) {
        self.send(&if happened { Event::done(id) } else { Event::failed(id) });
        self.told.unsettled.remove(id);
        match words(action)[..] {
            ["move", _, to] if happened => self.told.at = to.to_owned(),
            ["move", ..] => self.read_everything(),
            _ => {}
        }
    }

    /// Tells the truth about the roads and the bills, and about the place unless a move is unsettled.
    fn read_everything(&mut self) {
        let mut reading = Observation::new().source("map").effective(self.now + 1.0, None);
        for road in ROADS {
            let is_open = !self.world.closed.contains(road);
            reading = reading.fact(format!("(open {road})"), is_open);
            self.told.roads.push((self.now + 1.0, f64::INFINITY, road, is_open));
        }
        let in_flight: Vec<_> = self.told.unsettled.iter().map(|id| self.told.actions[id].clone()).collect();
        if in_flight.is_empty() {
            let at =
                |reading: Observation, place: &&str| reading.fact(format!("(at {place})"), self.world.at == *place);
            reading = PLACES.iter().chain(&["g"]).fold(reading, at);
            for bill in ["rent", "gas"] {
                reading = reading.fact(format!("(paid {bill})"), self.world.payments.contains_key(bill));
            }
            self.told.at.clone_from(&self.world.at);
        }
        self.send(&Event::observe(reading));
    }

    fn disturb(&mut self) {
        let (road, is_open) = (ROADS[self.random.usize(..ROADS.len())], self.random.bool());
        let report = |source: &str, is_open| Observation::new().source(source).fact(format!("(open {road})"), is_open);
        // No two reports share an effective time by chance, and none shares one with a reading.
        let from = (self.now - self.random.f64() * 10.0).abs();
        if self.fault("late report", 15) {
            let until = self.random.bool().then_some(self.now + 6.5);
            self.send(&Event::observe(report("map", is_open).effective(from, until)));
            self.told.roads.push((from, until.unwrap_or(f64::INFINITY), road, is_open));
        } else if self.fault("conflict", 8) {
            let mut pair = [report("map", is_open), report("patrol", !is_open), report("rumour", !is_open)];
            self.random.shuffle(&mut pair);
            pair.into_iter().for_each(|report| _ = self.send(&Event::observe(report.effective(from, None))));
            self.told.roads.push((from, f64::INFINITY, road, is_open));
        } else if self.fault("false alarm", 8) {
            let unpaid = Observation::new().fact("(paid rent)", false);
            let stale_or_weak = if is_open { unpaid.effective(0.0, None) } else { unpaid.source("rumour") };
            self.send(&Event::observe(stale_or_weak));
        } else if self.fault("unreported closure", 6) {
            self.world.closed.insert(road);
        } else if self.told.unsettled.is_empty() && self.fault("corrupted state", 6) {
            self.world.at = PLACES[self.random.usize(..PLACES.len())].to_owned();
        } else if self.fault("withdrawal", 8) {
            self.send(&Event::revoke(if is_open { "treasury" } else { "chief" }));
            (self.told.revoked, self.told.approved) = (self.told.revoked || is_open, self.told.approved && is_open);
        }
    }

    fn step_in(&mut self, reply: &Reply) {
        if reply.test == Some(Criterion::Approval) {
            self.send(&Event::grant("chief", None));
            let revision = self.send(&Event::tick(0.0)).revision;
            self.told.approved |= self.send(&Event::approve("chief", revision)).decision != Decision::Rejected;
        } else if reply.test == Some(Criterion::Authority) {
            self.send(&Event::grant("treasury", None));
            self.told.revoked = false;
        } else {
            self.world.closed.clear();
            self.read_everything();
            self.send(&Event::replan());
        }
    }

    fn run(&mut self) {
        for turn in 0..100 {
            self.stormy = turn < STORMY_TURNS;
            self.disturb();
            let reply = self.send(&Event::next());
            let (id, action) = (reply.step.as_deref().unwrap_or_default(), reply.action.as_deref().unwrap_or_default());
            match reply.decision {
                Decision::Dispatch => self.dispatch(id, action),
                Decision::Reconcile => self.settle(id, action, self.world.carried_out.contains(id)),
                Decision::Escalate => self.step_in(&reply),
                Decision::Finished if self.world.at == "g" => return,
                Decision::Verify | Decision::Finished => self.read_everything(),
                other => assert_eq!(other, Decision::Wait),
            }
        }
        panic!("the run does not finish");
    }
}

#[test]
fn no_effect_is_duplicated_and_no_step_goes_unauthorised_or_against_what_is_known() {
    let mut setup = Setup::default();
    setup.plan = Some(plan("(move s a) (pay rent) (move a b) (pay gas) (move b g)"));
    (setup.rules, setup.settings.step_timeout, setup.settings.loss) = (rules(RULES), Some(4.0), 2.0);
    let (task, mut seen) = ((roads("(and (at g) (paid rent) (paid gas))"), setup), BTreeMap::new());
    for seed in 0..10_000 {
        let mut disk = Vec::new();
        let journal = open(&task, &mut disk).0;
        let (world, told) = (World { at: "s".into(), ..World::default() }, Told { at: "s".into(), ..Told::default() });
        let random = Rng::with_seed(seed);
        let mut episode =
            Episode { task: &task, random, stormy: true, now: 0.0, disk, journal, world, told, seen: &mut seen };
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| episode.run()));
        let paid_once = episode.world.payments.values().eq(&[1, 1]);
        assert!(outcome.is_ok() && paid_once, "seed {seed}\n{}", String::from_utf8_lossy(&episode.disk));
    }
    println!("{seen:?}");
    let rare: Vec<_> = seen
        .iter()
        .filter(|(name, count)| **count < 1000 && !["rejected", "reconstruct"].contains(&name.as_str()))
        .collect();
    assert!(
        rare.is_empty() && ["repair", "verify", "reconcile", "escalate"].iter().all(|it| seen.contains_key(*it)),
        "{rare:?}"
    );
}
