//! Shares work and threads among searches, so that the result does not depend on the number of threads.
//!
//! Each search has a virtual clock: its counted work over its share, as in stride scheduling (Waldspurger and Weihl
//! 1995). A free thread takes the search whose clock is lowest. The finding that counts is the one made at the lowest
//! clock, whichever came first in real time.

use super::run::Run;
use crate::base::{Meter, Stop};
use crate::solve::search::{Counts, FULL, Finding, Strategy};
use crate::solve::task::Op;
use crate::solve::tuning;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

type Boxed<'t, P> = Box<dyn Strategy<P> + 't>;

enum RunState<'t, P> {
    /// Most queries end before every search has had a turn, so each is set up at its first.
    New(Box<dyn FnOnce() -> Boxed<'t, P> + Send + 't>),
    Paused(Boxed<'t, P>, Meter),
    Running,
    /// It has given up, and stays for the plan that it may hold.
    Finished(Boxed<'t, P>),
    Dropped,
}

struct Member<'t, P> {
    name: &'static str,
    share: u64,
    state: RunState<'t, P>,
    clock: u64,
    /// Its clock when the present round began. Later members start later, which spares easy tasks their set-up.
    offset: u64,
    /// Its work when the present round began.
    earlier_work: u64,
    counts: Counts,
    bytes: usize,
}

impl<P> Member<'_, P> {
    fn is_ready(&self) -> bool {
        self.share > 0 && self.can_go_on()
    }

    fn can_go_on(&self) -> bool {
        matches!(self.state, RunState::New(_) | RunState::Paused(..))
    }
}

/// A line-up of searches. Each call of [`run`](Self::run) is a round, and the next goes on where it ended.
pub(crate) struct Scheduler<'t, P = Vec<Op>> {
    members: Vec<Member<'t, P>>,
    /// What the query had counted before this line-up.
    earlier: Counts,
}

impl<'t, P: Send> Scheduler<'t, P> {
    pub(crate) fn new(run: &Run) -> Self {
        Self { members: Vec::new(), earlier: run.counts }
    }

    pub(crate) fn add(&mut self, name: &'static str, share: u64, start: impl FnOnce() -> Boxed<'t, P> + Send + 't) {
        self.push(name, share, RunState::New(Box::new(start)));
    }

    /// Adds a search that is set up already, and returns its place. `None` takes a place too.
    pub(crate) fn add_started(&mut self, name: &'static str, share: u64, search: Option<Boxed<'t, P>>) -> usize
    where
        P: 't,
    {
        self.push(name, share, search.map_or(RunState::Dropped, |search| RunState::New(Box::new(|| search))))
    }

    fn push(&mut self, name: &'static str, share: u64, state: RunState<'t, P>) -> usize {
        let counts = Counts::default();
        self.members.push(Member { name, share, state, clock: 0, offset: 0, earlier_work: 0, counts, bytes: 0 });
        self.members.len() - 1
    }

    /// The searches that have begun and have not been dropped, each with its place in the order of adding.
    pub(crate) fn searches(&mut self) -> impl Iterator<Item = (usize, &mut Boxed<'t, P>)> {
        self.members.iter_mut().enumerate().filter_map(|(place, member)| match &mut member.state {
            RunState::Paused(search, _) | RunState::Finished(search) => Some((place, search)),
            _ => None,
        })
    }

    /// With a share of zero, a search rests for as long as another can run.
    pub(crate) fn set_share(&mut self, place: usize, share: u64) {
        self.members[place].share = share;
    }

    pub(crate) fn has_given_up(&self, place: usize) -> bool {
        matches!(self.members[place].state, RunState::Finished(_))
    }

    pub(crate) fn dismiss(&mut self, place: usize) {
        self.members[place].state = RunState::Dropped;
    }

    /// Shares out `allowance` work. It is `Stop::Work` if that ends without a finding, and `GaveUp` once all have.
    pub(crate) fn run(&mut self, run: &mut Run, allowance: u64) -> Result<Finding<P>, Stop> {
        let allowance = allowance.min(run.allowance.saturating_sub(run.work));
        let mut shares = 0;
        if !self.members.iter().any(Member::is_ready) {
            self.members.iter_mut().for_each(|member| member.share = 1);
        }
        self.members.iter_mut().for_each(|member| (member.clock, member.offset) = (0, 0));
        for (member, place) in self.members.iter_mut().filter(|member| member.is_ready()).zip(0..) {
            let offset = place * tuning::STAGGER;
            (member.clock, member.offset, shares) = (offset, offset, shares + member.share);
            if let RunState::Paused(search, _) = &member.state {
                member.earlier_work = search.work();
            }
        }
        let threads = run.threads.min(self.members.iter().filter(|member| member.is_ready()).count());
        let length = allowance.div_ceil(shares.max(1));
        let round = Round { scheduler: self, length, winner: None, stop: None, halted: false };
        let (round, freed) = (Mutex::new(round), Condvar::new());
        // Starting threads takes longer than many a whole search.
        drive(run, &round, &freed, if threads > 1 { tuning::STAGGER } else { u64::MAX });
        if threads > 1 && lock(&round).next().is_some() {
            match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
                Ok(pool) => _ = pool.broadcast(|_| drive(run, &round, &freed, u64::MAX)),
                Err(_) => drive(run, &round, &freed, u64::MAX),
            }
        }
        let Round { winner, stop, halted, .. } = round.into_inner().unwrap_or_else(PoisonError::into_inner);
        // How far the losers have got depends on the threads, so they count as having kept pace with the winner.
        let spent = self.members.iter().map(|member| (member.clock - member.offset).saturating_mul(member.share));
        let spent = winner.as_ref().map_or(spent.fold(0, u64::saturating_add), |it| it.0.saturating_mul(shares));
        run.work = run.work.saturating_add(spent);
        run.counts = self.counts();
        let can_go_on = self.members.iter().any(Member::can_go_on);
        match (winner, stop) {
            (Some((_, place, finding)), _) => {
                run.finder = Some(self.members[place].name);
                Ok(finding)
            }
            (None, Some(stop)) if halted || !can_go_on => Err(stop),
            _ if can_go_on => Err(Stop::Work),
            _ => Ok(Finding::GaveUp),
        }
    }

    fn counts(&self) -> Counts {
        self.members.iter().fold(self.earlier, |sum, member| sum + member.counts)
    }
}

struct Round<'s, 't, P> {
    scheduler: &'s mut Scheduler<'t, P>,
    /// How far each clock may advance.
    length: u64,
    winner: Option<(u64, usize, Finding<P>)>,
    stop: Option<Stop>,
    halted: bool,
}

/// Gives turns until the round is over, or the lowest clock has reached `until`.
fn drive<P: Send>(run: &Run, shared: &Mutex<Round<P>>, freed: &Condvar, until: u64) {
    let _wake_others = WakeOnDrop(shared, freed);
    let mut round = lock(shared);
    loop {
        let Some(place) = round.next() else {
            if round.halted || !round.scheduler.members.iter().any(|it| matches!(it.state, RunState::Running)) {
                return;
            }
            round = freed.wait(round).unwrap_or_else(PoisonError::into_inner);
            continue;
        };
        let Member { share, clock, offset, earlier_work, .. } = round.scheduler.members[place];
        if clock >= until {
            return;
        }
        let turn = (clock / tuning::TURNS_PER_CLOCK).clamp(tuning::MIN_TURN, tuning::MAX_TURN) / share;
        let end = clock.saturating_add(turn).min(round.limit(offset));
        let state = std::mem::replace(&mut round.scheduler.members[place].state, RunState::Running);
        drop(round);
        let (mut search, mut meter) = match state {
            RunState::New(start) => (start(), run.budget.meter()),
            RunState::Paused(search, meter) => (search, meter),
            _ => return,
        };
        let finding = search.advance_until(earlier_work.saturating_add((end - offset).saturating_mul(share)));
        let (clock, bytes) = (offset.saturating_add((search.work() - earlier_work) / share), search.bytes());
        let (counts, fits) = (search.counts(), bytes < FULL && meter.hold(bytes).is_ok());
        let state = match finding {
            Some(Finding::GaveUp) if search.best().is_some() => RunState::Finished(search),
            Some(Finding::GaveUp | Finding::Exhausted) => RunState::Dropped,
            _ => RunState::Paused(search, meter),
        };
        round = lock(shared);
        let member = &mut round.scheduler.members[place];
        (member.state, member.clock, member.counts, member.bytes) = (state, clock, counts, bytes);
        round.record(place, finding, fits, run.budget.check());
        (run.report)(round.scheduler.counts());
        if run.threads > 1 {
            freed.notify_all();
        }
    }
}

impl<P> Round<'_, '_, P> {
    /// A search gets no turn once its clock has reached this: its share is spent, or it can no longer win.
    fn limit(&self, offset: u64) -> u64 {
        self.winner.iter().map(|winner| winner.0.saturating_add(1)).fold(offset.saturating_add(self.length), u64::min)
    }

    fn next(&self) -> Option<usize> {
        // The winner rests, since a second finding of its own would be lost.
        let winner = self.winner.as_ref().map(|winner| winner.1);
        let members = self.scheduler.members.iter().enumerate();
        let ready =
            members.filter(|&(place, it)| it.is_ready() && it.clock < self.limit(it.offset) && Some(place) != winner);
        ready.min_by_key(|(_, member)| member.clock).map(|(place, _)| place).filter(|_| !self.halted)
    }

    fn record(&mut self, place: usize, finding: Option<Finding<P>>, fits: bool, time: Result<(), Stop>) {
        let members = &mut self.scheduler.members;
        let clock = members[place].clock;
        let leads = self.winner.as_ref().is_none_or(|winner| (clock, place) < (winner.0, winner.1));
        if let Some(finding) = finding.filter(|finding| leads && !matches!(finding, Finding::GaveUp)) {
            self.winner = Some((clock, place, finding));
        }
        if !fits {
            // The largest search makes room for the others. If it is running, it will notice the limit itself.
            let live = members.iter_mut().filter(|it| matches!(it.state, RunState::Paused(..) | RunState::Running));
            live.max_by_key(|it| it.bytes)
                .into_iter()
                .filter(|it| it.can_go_on())
                .for_each(|it| it.state = RunState::Dropped);
            self.stop = self.stop.or(Some(Stop::Memory));
        }
        if let Err(stop) = time {
            (self.stop, self.halted) = (Some(stop), true);
        }
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps the other threads from waiting for ever on one that has panicked.
struct WakeOnDrop<'a, 's, 't, P>(&'a Mutex<Round<'s, 't, P>>, &'a Condvar);

impl<P> Drop for WakeOnDrop<'_, '_, '_, P> {
    fn drop(&mut self) {
        lock(self.0).halted |= std::thread::panicking();
        self.1.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Budget, Metered};

    /// Finds a plan after so many million units of work, and holds a byte for each.
    struct Countdown(u64, u64);

    impl Metered for Countdown {
        fn work(&self) -> u64 {
            self.0 * 1_000_000
        }

        fn bytes(&self) -> usize {
            self.0 as usize
        }
    }

    impl Strategy<()> for Countdown {
        fn advance(&mut self) -> Option<Finding<()>> {
            self.0 += 1;
            (self.0 == self.1).then_some(Finding::Plan(()))
        }

        fn counts(&self) -> Counts {
            Counts::default()
        }
    }

    fn winner(budget: &Budget, threads: usize, round: u64) -> Option<&'static str> {
        let mut run = Run { threads, ..Run::new(budget) };
        let mut scheduler = Scheduler::new(&run);
        scheduler.add("short", 1, || Box::new(Countdown(0, 100)));
        scheduler.add("favoured", 3, || Box::new(Countdown(0, 270)));
        while matches!(scheduler.run(&mut run, round), Err(Stop::Work)) && !run.is_spent() {}
        run.finder
    }

    #[test]
    fn the_lowest_work_over_share_wins_on_any_threads_and_across_rounds() {
        for (threads, round) in [(1, u64::MAX), (4, u64::MAX), (1, 40_000_000), (4, 40_000_000)] {
            assert_eq!(winner(&Budget::unlimited(), threads, round), Some("favoured"));
        }
        assert_eq!(winner(&Budget::unlimited().with_work(350_000_000), 1, 40_000_000), None);
    }

    #[test]
    fn the_largest_search_gives_way_when_memory_is_short() {
        assert_eq!(winner(&Budget::unlimited().with_memory(200), 1, u64::MAX), Some("short"));
    }
}
