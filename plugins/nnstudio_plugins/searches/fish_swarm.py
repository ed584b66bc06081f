"""The artificial fish swarm (Li, Shao and Qian, 2002), alone and with the bee colony's moves (Karaboga, 2005)."""

from collections.abc import Generator
from math import isqrt

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Proposals, Search, Text, hookimpl, option

FISH = 30
LAST_SIGHT = 0.1  # the share of its sight that a fish has left at the last trial
Move = Generator[Array, Array, Array]  # returns the fish that found nothing better


class School:
    """Where the fish are, (fish, dimensions), and what was found there."""

    def __init__(self, places: Array, losses: Array, rng: np.random.Generator) -> None:
        self.places, self.losses, self.rng = places.copy(), losses.copy(), rng
        self.failures = np.zeros(len(places), int)  # of each fish, since it last moved
        self.trials = len(places)

    def look(self, fish: Array, shifts: Array, go_anyway: bool = False) -> Move:
        """Each of these fish tries the place so far from its own, and goes there if it is better."""
        spots = np.clip(self.places[fish] + shifts, 0, 1)
        new = (spots != self.places[fish]).any(axis=1)
        losses = self.losses[fish]
        if new.any():
            losses[new] = yield spots[new]
        self.trials += len(fish)
        moves = (losses < self.losses[fish]) | go_anyway
        self.places[fish[moves]], self.losses[fish[moves]] = spots[moves], losses[moves]
        self.failures[fish] = np.where(moves, 0, self.failures[fish] + 1)
        return fish[~moves]

    def toward(self, fish: Array, goals: Array, step: float) -> Move:
        gaps = goals - self.places[fish]
        return self.look(fish, self.rng.uniform(0, step, gaps.shape) * gaps)

    def jitter(self, count: int) -> Array:
        """(count, dimensions) from -1 to 1. With many dimensions most are 0: changing all seldom helps."""
        dimensions = self.places.shape[1]
        changed = self.rng.random((count, dimensions)) < dimensions**-0.5
        changed[np.arange(count), self.rng.integers(dimensions, size=count)] = True
        return changed * self.rng.uniform(-1, 1, changed.shape)

    def neighbours(self, sight: float) -> Array:
        """(fish, fish): who sees whom, by the root mean square of their differences. Each sees itself."""
        products = self.places @ self.places.T
        squares = np.diag(products)
        return squares[:, None] + squares - 2 * products <= sight**2 * self.places.shape[1]

    def but_the_best(self, fish: Array) -> Array:
        return fish[fish != self.losses.argmin()]


class FishSwarm(Search):
    id = "fish-swarm"
    title = Text("Artificial fish swarm")
    summary = Text("Trials follow, gather and forage like fish. Keeps several good regions in play at once.")
    order = 5

    class Options(sdk.Options):
        population: int | None = option(
            None,
            Text("Fish"),
            Text("How many fish the swarm has. Automatic is 30, or fewer when trials are few."),
            ge=2,
            le=1000,
        )
        visual: float = option(
            0.5, Text("Sight (visual)"), Text("How far a fish sees at first, as a share of each range."), gt=0, le=1
        )
        step: float = option(
            1.5,
            Text("Step length"),
            Text("The longest move toward a better place, as a multiple of the way there."),
            gt=0,
            le=2,
            advanced=True,
        )
        crowding: float = option(
            0.618,
            Text("Crowding (delta)"),
            Text("A fish does not join a group that holds more than this share of the swarm."),
            gt=0,
            le=1,
            advanced=True,
        )
        tries: int = option(
            2, Text("Tries (try_number)"), Text("How many places a foraging fish looks at."), ge=1, advanced=True
        )

    def proposals(self, dimensions: int, trials: int, rng: np.random.Generator) -> Proposals:
        size = self.options.population or min(FISH, max(isqrt(trials // dimensions) - 1, 2))
        # A round costs each fish several trials, so few trials allow few fish. They start at the best of more places.
        places = rng.random((max(size, min(trials // 3 + 1, FISH)), dimensions))
        losses = yield places
        kept = np.argsort(losses, kind="stable")[:size]
        school = School(places[kept], losses[kept], rng)
        while True:
            yield from self.round(school, self.options.visual * LAST_SIGHT ** min(school.trials / trials, 1))

    def round(self, school: School, sight: float) -> Proposals:
        """Each fish follows its best neighbour; failing that it joins its group, then forages, then drifts."""
        options, sees = self.options, school.neighbours(sight)
        everyone, ranked = np.arange(len(sees)), np.argsort(school.losses, kind="stable")
        leaders = ranked[sees[:, ranked].argmax(axis=1)]
        hungry = yield from school.toward(everyone, school.places[leaders], options.step)
        company = sees[hungry].sum(axis=1, keepdims=True)
        centres = sees[hungry] @ school.places / np.maximum(company, 1)
        goals = np.where(company <= options.crowding * len(sees), centres, school.places[hungry])
        hungry = yield from school.toward(hungry, goals, options.step)
        for _ in range(options.tries):
            hungry = yield from school.look(hungry, sight * school.jitter(len(hungry)))
        stuck = school.but_the_best(hungry[school.failures[hungry] > 3 * (options.tries + 2)])
        yield from school.look(stuck, sight * school.jitter(len(stuck)), go_anyway=True)


class FishAndBees(FishSwarm):
    id = "fish-bee"
    title = Text("Fish swarm with bee colony")
    summary = Text("The fish swarm, with bees that search closely around the best places and leave exhausted ones.")
    order = 6

    class Options(FishSwarm.Options):
        limit: int = option(
            10,
            Text("Patience (limit)"),
            Text("After this many failed tries a place is given up, and a scout picks a new one."),
            ge=1,
            advanced=True,
        )

    def round(self, school: School, sight: float) -> Proposals:
        yield from super().round(school, sight)
        rng, count = school.rng, len(school.places)
        ranks = np.argsort(np.argsort(school.losses, kind="stable"))
        # Every place has its employed bee. Onlookers favour the better ones.
        for bees in (np.arange(count), np.flatnonzero(rng.random(count) >= ranks / count)):
            partners = (bees + rng.integers(1, count, len(bees))) % count
            yield from school.look(bees, school.jitter(len(bees)) * (school.places[bees] - school.places[partners]))
        spent = school.but_the_best(np.flatnonzero(school.failures > self.options.limit))[:1]
        yield from school.look(spent, rng.random(school.places[spent].shape) - school.places[spent], go_anyway=True)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [FishSwarm, FishAndBees]
