"""Write the turnaround tasks and the dispatcher's plans.

Dispatcher: take the flights in order of arrival. Each service goes to the nearest unit that can do it without
delaying the departure, or else to the unit that can start first. Push-backs are then given out by the same rule, in
the order in which the flights are ready. Clock times are in hundredths of a minute.

Stands are allocated beforehand, with a buffer between flights; the model does not check their occupancy.
"""

import random
from dataclasses import dataclass

from tasks import Parts, write_tasks

DOMAIN, METRIC = "turnaround", "(handling-cost)"
# Flights, minutes over which they arrive, bowsers, cleaning vans, belt loaders, tugs.
SIZES = [(6, 100, 1, 2, 2, 1), (12, 160, 2, 2, 3, 1), (24, 240, 2, 3, 4, 2), (40, 320, 3, 4, 5, 2),
         (64, 420, 4, 5, 7, 4)]
KINDS = ["bowser", "cleaning-van", "belt-loader", "tug"]
PUSH, SLOT, STAND_BUFFER = 6, 10, 45
Step = tuple[int, str, int]


@dataclass(frozen=True)
class Flight:
    stand: str
    arrives: int
    departs: int
    seats: int
    uplift: int


@dataclass(frozen=True)
class World:
    stands: list[str]
    flights: dict[str, Flight]
    units: dict[str, list[str]]  # by kind; all begin at the first stand

    def drive(self, a: str, b: str) -> int:
        """Stands lie along piers of six."""
        (pier_a, place_a), (pier_b, place_b) = divmod(self.stands.index(a), 6), divmod(self.stands.index(b), 6)
        if pier_a == pier_b:
            return abs(place_a - place_b)
        return place_a + place_b + 2 * abs(pier_a - pier_b)


def build(rng: random.Random, count: int, span: int, *fleet: int) -> World:
    taken_until: dict[str, int] = {}
    flights: dict[str, Flight] = {}
    for number, arrives in enumerate(sorted(rng.randint(5, span) for _ in range(count)), 1):
        seats = rng.choice([80, 120, 160, 180, 220])
        departs = arrives + seats // 4 + rng.randrange(10, 35, 5)
        vacant = [stand for stand, until in taken_until.items() if until <= arrives]
        stand = rng.choice(vacant) if vacant else f"stand{len(taken_until) + 1}"
        taken_until[stand] = departs + STAND_BUFFER
        flights[f"flight{number}"] = Flight(stand, arrives, departs, seats, seats // 30 + rng.randint(1, 6))
    units = {kind: [f"{kind}{i + 1}" for i in range(n)] for kind, n in zip(KINDS, fleet, strict=True)}
    return World(list(taken_until), flights, units)


def dispatch(world: World) -> list[Step]:
    steps: list[Step] = []
    where = {unit: world.stands[0] for units in world.units.values() for unit in units}
    free = dict.fromkeys(where, 0)

    def serve(kind: str, verb: str, name: str, ready: int, minutes: int, finish_by: int) -> int:
        """Book a unit; return the time at which the next step may begin."""
        stand = world.flights[name].stand
        offers: list[tuple[int, int, int, str]] = []
        for unit in world.units[kind]:
            drive = world.drive(where[unit], stand)
            start = max(ready, free[unit] + 100 * drive + 1)
            offers.append((max(0, start + 100 * minutes - finish_by), drive, start, unit))
        _, drive, start, unit = min(offers)
        if drive:
            steps.append((free[unit], f"reposition {unit} {where[unit]} {stand}", drive))
        if kind == "tug" and start >= 100 * (world.flights[name].departs + SLOT):
            verb += "-late"
        steps.append((start, f"{verb} {unit} {name} {stand}", minutes))
        where[unit], free[unit] = stand, start + 100 * minutes + 1
        return free[unit]

    closed: dict[str, int] = {}
    for name, flight in world.flights.items():
        chocks, due, cabin = 100 * flight.arrives + 1, 100 * flight.departs, flight.seats // 10
        steps.append((chocks, f"disembark {name} {flight.stand}", flight.seats // 20))
        empty = chocks + 100 * (flight.seats // 20) + 1
        boarding = max(serve("cleaning-van", "clean-cabin", name, empty, cabin, due - 100 * cabin),
                       serve("bowser", "refuel", name, empty, 5 + flight.uplift, due - 100 * cabin))
        steps.append((boarding, f"board {name}", cabin))
        bags = serve("belt-loader", "exchange-bags", name, chocks, 10 + cabin, due)
        closed[name] = max(boarding + 100 * cabin + 1, bags, due + 1)
    for name, ready in sorted(closed.items(), key=lambda item: item[1]):
        serve("tug", "push-back", name, ready, PUSH, 100 * (world.flights[name].departs + SLOT + PUSH) - 1)
    return steps


def describe(world: World) -> tuple[dict[str, list[str]], list[str], list[str]]:
    init = ["(= (handling-cost) 0)"]
    init += [f"(unit-at {unit} {world.stands[0]}) (ready {unit})" for units in world.units.values() for unit in units]
    init += [f"(taxilane {a} {b}) (= (apron-time {a} {b}) {world.drive(a, b)})"
             for a in world.stands for b in world.stands if a != b]
    for f, flight in world.flights.items():
        init.append(f"(inbound-pax {f}) (inbound-bags {f}) (in-slot {f}) (= (seats {f}) {flight.seats}) "
                    f"(= (uplift {f}) {flight.uplift}) (= (late-fee {f}) {flight.seats // 2})")
        init.append(f"(at {flight.arrives} (on-stand {f} {flight.stand})) (at {flight.departs} (cleared {f})) "
                    f"(at {flight.departs + SLOT} (not (in-slot {f})))")
    objects = {"flight": list(world.flights), "stand": world.stands} | world.units
    return objects, init, [f"(departed {f})" for f in world.flights]


def plan_text(steps: list[Step]) -> str:
    return "".join(f"{at / 100:.2f}: ({what}) [{minutes}]\n" for at, what, minutes in sorted(steps))


def task(rng: random.Random, size: tuple[int, ...]) -> tuple[Parts, str]:
    world = build(rng, *size)
    return describe(world), plan_text(dispatch(world))


if __name__ == "__main__":
    write_tasks(DOMAIN, METRIC, SIZES, task)
