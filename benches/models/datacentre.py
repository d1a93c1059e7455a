"""Write the datacentre tasks and the dispatcher's plans.

Dispatcher: upgrade next the host with the least memory in use that can be emptied. Its machines go, largest first,
to the tightest host that takes them, an upgraded one if possible. A machine is shut down instead if that is allowed
and is cheaper, or if it fits nowhere. Machines licensed to a host move back as soon as that host is upgraded.
An estate that the dispatcher cannot upgrade is drawn again, so every task has a plan.
"""

import random
from dataclasses import dataclass

from tasks import Parts, write_tasks

DOMAIN, METRIC = "datacentre", "(total-cost)"
# Clusters, hosts in each, machines in each.
SIZES = [(1, 3, 5), (1, 5, 12), (2, 5, 13), (3, 6, 16), (4, 7, 20)]
HOSTS = [(96, 24), (128, 32), (128, 24)]  # gigabytes, cores
FLAVOURS = [(8, 2), (16, 4), (16, 8), (32, 4), (32, 8), (48, 8), (64, 12)]


@dataclass(frozen=True)
class Host:
    cluster: str
    memory: int
    cores: int


@dataclass(frozen=True)
class Machine:
    memory: int
    cores: int
    outage: int  # 0: must keep running
    licensed: bool  # must end on the host where it began
    service: str  # machines of one service are replicas


@dataclass(frozen=True)
class World:
    hosts: dict[str, Host]
    machines: dict[str, Machine]
    placement: dict[str, str]

    def spare(self, placement: dict[str, str], host: str) -> tuple[int, int]:
        guests = [self.machines[v] for v, h in placement.items() if h == host]
        size = self.hosts[host]
        return size.memory - sum(m.memory for m in guests), size.cores - sum(m.cores for m in guests)

    def takes(self, placement: dict[str, str], host: str, machine: Machine) -> bool:
        memory, cores = self.spare(placement, host)
        return machine.memory <= memory and machine.cores <= cores and not any(
            h == host and self.machines[v].service == machine.service for v, h in placement.items())


class StuckError(Exception):
    """No remaining host can be emptied."""


def draw(rng: random.Random, clusters: int, hosts: int, machines: int) -> World:
    world = World({}, {}, {})
    for c in range(1, clusters + 1):
        names = [f"host{c}-{h + 1}" for h in range(hosts)]
        world.hosts.update({h: Host(f"cluster{c}", *rng.choice(HOSTS)) for h in names})
        for _ in range(machines):
            memory, cores = rng.choice(FLAVOURS)
            outage = rng.randrange(15, 90, 5) if rng.random() < 0.35 else 0
            machine = Machine(memory, cores, outage, rng.random() < 0.15, f"{c}-{rng.randrange(machines)}")
            if fitting := [h for h in names if world.takes(world.placement, h, machine)]:
                name = f"vm{len(world.machines) + 1}"
                world.machines[name], world.placement[name] = machine, rng.choice(fitting)
    return world


def build(rng: random.Random, clusters: int, hosts: int, machines: int) -> World:
    for _ in range(100):
        world = draw(rng, clusters, hosts, machines)
        try:
            dispatch(world)
        except StuckError:
            continue
        return world
    raise RuntimeError("the clusters are too full")


def service_host(world: World, placement: dict[str, str], host: str, done: set[str]) -> list[str] | None:
    """The actions that empty and upgrade a host, with `placement` brought up to date; None if it cannot be emptied."""
    cluster = world.hosts[host].cluster
    peers = [h for h, other in world.hosts.items() if other.cluster == cluster and h != host]
    before: list[str] = []
    after: list[str] = []
    for v in sorted((v for v, h in placement.items() if h == host), key=lambda v: -world.machines[v].memory):
        machine = world.machines[v]
        target = min((h for h in peers if world.takes(placement, h, machine)),
                     key=lambda h: (h not in done, world.spare(placement, h)), default="")
        moves = 2 if machine.licensed or target not in done else 1
        if machine.outage and (not target or machine.outage < moves * (4 + machine.memory)):
            before.append(f"shut-down {v} {host}")
            after.append(f"start-up {v} {host}")
        elif target:
            before.append(f"migrate {v} {host} {target} {cluster}")
            placement[v] = target
            if machine.licensed:
                after.append(f"migrate {v} {target} {host} {cluster}")
        else:
            return None
    placement.update({v: host for v, h in world.placement.items() if h == host and world.machines[v].licensed})
    return [*before, f"upgrade {host}", *after]


def dispatch(world: World) -> list[str]:
    steps: list[str] = []
    placement = dict(world.placement)
    done: set[str] = set()
    while len(done) < len(world.hosts):
        in_use = {h: size.memory - world.spare(placement, h)[0] for h, size in world.hosts.items() if h not in done}
        for host in sorted(in_use, key=in_use.__getitem__):
            trial = dict(placement)
            if actions := service_host(world, trial, host, done):
                steps += actions
                placement = trial
                done.add(host)
                break
        else:
            raise StuckError
    return steps


def describe(world: World) -> tuple[dict[str, list[str]], list[str], list[str]]:
    init = ["(= (total-cost) 0)"]
    goal = [f"(upgraded {h})" for h in world.hosts]
    for h, host in world.hosts.items():
        memory, cores = world.spare(world.placement, h)
        init.append(f"(member {h} {host.cluster}) (= (free-memory {h}) {memory}) (= (free-cores {h}) {cores}) "
                    f"(= (guests {h}) {list(world.placement.values()).count(h)})")
    for v, machine in world.machines.items():
        h = world.placement[v]
        init.append(f"(running {v}) (runs-on {v} {h}) (tenant {v} {world.hosts[h].cluster}) "
                    f"(= (memory {v}) {machine.memory}) (= (cores {v}) {machine.cores})")
        init += [f"(replica-of {v} {w})" for w, m in world.machines.items() if w != v and m.service == machine.service]
        if machine.outage:
            init.append(f"(may-stop {v}) (= (outage-price {v}) {machine.outage})")
        goal.append(f"(runs-on {v} {h})" if machine.licensed else f"(running {v})")
    clusters = sorted({host.cluster for host in world.hosts.values()})
    return {"host": list(world.hosts), "vm": list(world.machines), "cluster": clusters}, init, goal


def plan_text(steps: list[str]) -> str:
    return "".join(f"({what})\n" for what in steps)


def task(rng: random.Random, size: tuple[int, ...]) -> tuple[Parts, str]:
    world = build(rng, *size)
    return describe(world), plan_text(dispatch(world))


if __name__ == "__main__":
    write_tasks(DOMAIN, METRIC, SIZES, task)
