//! A fleet at work under a monitor: orders arrive at every tenth event, and steps end a little early or late.

use replan::monitor::{Decision, Event, GoalChange, Monitor, Observation, Reply};
use replan::{Problem, Source, Step};

const CARTS: usize = 20;
/// The spots lie on a grid, whose first row is the bays.
const COLUMNS: usize = 6;
const SPOTS: usize = 30;
/// From an order's arrival to its deadline, at least. A cart takes about 70 for one.
const NOTICE: f64 = 500.0;

pub struct Floor {
    random: fastrand::Rng,
    now: f64,
    orders: usize,
    /// The end, the ID and the step, in order of dispatch.
    flights: Vec<(f64, String, Step)>,
    /// The parcels that have gone since the last order.
    shipped: Vec<String>,
    retires: bool,
    /// The last `next` was told to wait, and nothing has ended since.
    is_waiting: bool,
}

impl Floor {
    /// With `retires`, each order also tells the monitor to forget the parcels that have gone.
    pub fn new(retires: bool) -> Self {
        let random = fastrand::Rng::with_seed(1);
        Self { random, now: 0.0, orders: 0, flights: Vec::new(), shipped: Vec::new(), retires, is_waiting: false }
    }

    /// The fleet at rest, with so many open orders.
    pub fn problem(&mut self, backlog: usize) -> Problem {
        let mut problem = Problem::new(&Source::new("fleet", include_str!("domain.pddl"))).unwrap();
        (0..SPOTS).for_each(|spot| problem.add_object(&format!("s{spot}"), "spot").unwrap());
        for (from, to) in (0..SPOTS * SPOTS).map(|it| (it / SPOTS, it % SPOTS)).filter(|(from, to)| from != to) {
            let blocks = (from / COLUMNS).abs_diff(to / COLUMNS) + (from % COLUMNS).abs_diff(to % COLUMNS);
            problem.set_value(&format!("(way s{from} s{to})"), 7.0 * blocks as f64).unwrap();
        }
        for cart in 0..CARTS {
            problem.add_object(&format!("c{cart}"), "cart").unwrap();
            let place = format!("(at c{cart} s{})", self.random.usize(..SPOTS));
            for fact in [format!("(works c{cart})"), format!("(unladen c{cart})"), place] {
                problem.set_fact(&fact, true).unwrap();
            }
        }
        for _ in 0..backlog {
            let (parcel, facts, deadline) = self.order();
            problem.add_object(&parcel, "parcel").unwrap();
            let wanted = format!("(wanted {parcel})");
            facts.iter().chain([&wanted]).for_each(|fact| problem.set_fact(fact, true).unwrap());
            problem.set_fact_at(deadline, &wanted, false).unwrap();
            problem.add_goal(&format!("(shipped {parcel})")).unwrap();
        }
        problem.set_metric("minimize (total-time)").unwrap();
        problem
    }

    fn order(&mut self) -> (String, [String; 2], f64) {
        self.orders += 1;
        let parcel = format!("p{}", self.orders);
        let (rack, bay) = (self.random.usize(COLUMNS..SPOTS), self.random.usize(..COLUMNS));
        let facts = [format!("(lies {parcel} s{rack})"), format!("(bound-for {parcel} s{bay})")];
        (parcel, facts, self.now.ceil() + NOTICE + f64::from(self.random.u8(..200)))
    }

    /// The event of this number, which counts from 1.
    pub fn event(&mut self, number: usize, monitor: &Monitor) -> Event {
        let event = match number % 10 {
            0 => self.arrival(),
            5 => Event::tick(self.now),
            _ => self.work(monitor),
        };
        event.at(self.now)
    }

    fn arrival(&mut self) -> Event {
        let (parcel, [lies, bound], deadline) = self.order();
        let order = GoalChange::new()
            .object(&parcel, "parcel")
            .observe(Observation::new().fact(lies, true).fact(bound, true))
            .observe(Observation::new().fact(format!("(wanted {parcel})"), true).effective(self.now, deadline))
            .add_goal(format!("(shipped {parcel})"));
        self.is_waiting = false;
        Event::change_goals(self.shipped.drain(..).filter(|_| self.retires).fold(order, GoalChange::retire))
    }

    /// Asks for a step when the schedule has one due, and otherwise goes on to the next end.
    fn work(&mut self, monitor: &Monitor) -> Event {
        let first = (0..self.flights.len()).min_by(|&a, &b| self.flights[a].0.total_cmp(&self.flights[b].0));
        let is_idle = |step: &&Step| self.flights.iter().all(|flight| flight.2.args[0] != step.args[0]);
        let due = monitor.plan().skip(self.flights.len()).find(is_idle).and_then(|step| step.time);
        match first.filter(|&first| self.is_waiting || due.is_none_or(|due| due > self.flights[first].0.max(self.now)))
        {
            Some(first) => {
                let (end, id, step) = self.flights.remove(first);
                self.shipped.extend((step.action == "ship").then(|| step.args[1].clone()));
                (self.now, self.is_waiting) = (self.now.max(end), false);
                Event::done(id)
            }
            None => {
                self.now = self.now.max(due.unwrap_or(0.0));
                Event::next()
            }
        }
    }

    pub fn hear(&mut self, reply: &Reply, monitor: &Monitor) {
        match reply.decision {
            Decision::Dispatch => {
                let step = monitor.plan().nth(self.flights.len()).unwrap().clone();
                let length = reply.duration.unwrap() * f64::from(self.random.u8(95..=110)) / 100.0;
                self.flights.push((((self.now + length) * 100.0).round() / 100.0, reply.step.clone().unwrap(), step));
            }
            Decision::Wait => self.is_waiting = true,
            Decision::Continue | Decision::Repair => {}
            _ => panic!("the fleet has halted: {}", reply.reason),
        }
    }
}
