"""Every shortcut keeps its policy's law, as a plain pull-by-pull implementation shows."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.special import betaln

from benchmarks import baselines
from tests.support import assert_same_mean, by_engine, rule_of
from twotarget.bandit.policies import POLICIES
from twotarget.bandit.policies import thompson_thinning as thinning
from twotarget.bandit.policies.thompson import Thompson
from twotarget.bandit.reservoirs import beta, discrete, uniform
from twotarget.bandit.rules.greedy import Greedy
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.rules.users_class import UsersClass
from twotarget.bandit.simulate.greedy_start import FromFirstSuccess
from twotarget.bandit.simulate.looping import FIRST_ROOM, InLoop
from twotarget.bandit.simulate.run import FAILURES, Log
from twotarget.bandit.simulate.sampling import Jump, failures_by
from twotarget.bandit.simulate.scan import Scanning
from twotarget.bandit.simulate.streams import begin_stream, streams
from twotarget.bandit.world import World
from twotarget.compiled import compiled
from twotarget.compiled.draws import beta as draw_beta
from twotarget.compiled.draws import binomial

PLAIN = {"ucb": baselines.ucb, "ucb-f": baselines.ucb_f}
POOLS = {
    "spread": np.random.default_rng(1).random(23),
    "alike": np.full(6, 0.5),
    "rare successes": 1 - np.random.default_rng(2).random(9) / 10,
    "certain": np.array([1.0, 0.3, 0.0, 1.0, 0.0]),
    "one": np.array([0.4]),
}


def luck(runs=1):
    return streams(np.random.default_rng(7), runs)


def stream():
    """A generator of its own, in the state in which a kernel's first run finds its."""
    begin_stream(own := luck(), 0)
    return own.rng


def test_each_run_starts_its_own_stream_whatever_came_before():
    many = luck(3)
    many.rng.integers(9, size=3, dtype=np.uint32)
    begin_stream(many, 2)
    state = many.rng.bit_generator.state
    assert state["state"]["state"].tolist() == many.seeds[2].tolist()
    assert not state["has_uint32"]


@pytest.mark.parametrize("bits", [np.random.PCG64, np.random.SFC64])
def test_a_kernels_draws_are_numpys(bits):
    ours, theirs = np.random.Generator(bits(3)), np.random.Generator(bits(3))
    for chance, pulls in product([0, 1e-9, 0.3, 0.5, 0.99, 1], [0, 1, 40, 10**4, 10**12]):
        a, b = 1e-6 + chance, 0.5 + pulls
        assert both_draws(ours, chance, pulls, a, b) == (
            theirs.binomial(pulls, chance),
            theirs.beta(a, b),
        )


@compiled
def both_draws(rng, chance, pulls, a, b):
    return binomial(rng, chance, pulls), draw_beta(rng, a, b)


@pytest.mark.parametrize("name", PLAIN)
@pytest.mark.parametrize("pool", POOLS)
@pytest.mark.parametrize(("growth", "batch"), [(None, 1), (0.5, 1), (None, 7), (0.5, 30)])
def test_index_shortcuts_make_the_same_choices_on_the_same_draws(name, pool, growth, batch):
    chances, rule = POOLS[pool][None], replace(POLICIES[name].factory(), growth=growth)
    arrivals = np.arange(chances.size) ** (2 if growth else 1) + 1
    expected = baselines.pool(PLAIN[name], stream(), chances, 1000, arrivals, batch)
    for engine in (InLoop, Scanning):
        assert in_loop(rule, chances, 1000, batch, engine=engine) == expected


@pytest.mark.parametrize("batch", [1, 40])
def test_scanned_runs_do_not_disturb_one_another(batch):
    chances, rule = stream().random((5, 100)), POLICIES["ucb"].factory()
    expected = baselines.pool(baselines.ucb, stream(), chances, 3000, batch=batch)
    assert (in_loop(rule, chances, 3000, batch, engine=Scanning) == expected).all()


def assert_same_law(ours, theirs):
    assert_same_mean(ours, theirs)
    assert stats.ks_2samp(ours, theirs, method="asymp").pvalue > 1e-4


@pytest.mark.parametrize("pool", [*POOLS, "very rare successes"])
@pytest.mark.parametrize(("batch", "shared"), [(1, False), (1, True), (8, False)])
def test_greedy_by_jumps_has_the_same_law(pool, batch, shared):
    chances = np.tile(POOLS.get(pool, [0.999, 1, 0.98, 0.995]), (5000, 1))
    ours = in_loop(Greedy(), chances, 300, batch, shared, InLoop if batch > 1 else FromFirstSuccess)
    rng = np.random.default_rng(0)
    assert_same_law(ours, baselines.pool(baselines.greedy, rng, chances[:1500], 300, batch=batch))


@pytest.mark.parametrize("pool", ["spread", "rare successes", "certain"])
@pytest.mark.parametrize(("batch", "shared"), [(1, False), (1, True), (30, False)])
def test_kl_ucb_by_jumps_has_the_same_law(pool, batch, shared):
    chances = np.tile(POOLS[pool][:4], (5000, 1))
    ours = in_loop(POLICIES["kl-ucb"].factory(), chances, 200, batch, shared)
    rng = np.random.default_rng(0)
    assert_same_law(ours, baselines.pool(baselines.kl_ucb, rng, chances[:400], 200, batch=batch))


def in_loop(rule, chances, horizon, batch=1, shared=False, engine=InLoop):
    """Each run's failures, on these arms and with the first run's stream that of `stream`."""
    rule = replace(rule, arms=chances.shape[1])
    log = Log(np.array([horizon, NEVER]), np.empty((len(chances), 1, 3)))
    playing = engine(rule, World(uniform(), batch=batch), (1, 1), shared)
    playing.play_drawn(chances, chances.min(axis=1), luck(len(chances)), log)
    return log.totals[:, 0, FAILURES]


@pytest.mark.parametrize("pool", POOLS)
@pytest.mark.parametrize(("prior", "batch"), [((1.0, 1.0), 1), ((0.3, 4.0), 9), ((2.0, 0.4), 40)])
def test_thompson_by_thinning_has_the_same_law(pool, prior, batch):
    rng = np.random.default_rng(0)
    chances = rng.permuted(np.tile(POOLS[pool], (5000, 1)), axis=1)
    ours = in_loop(Thompson(prior), chances, 120, batch)
    assert_same_law(ours, baselines.thompson(rng, chances[:1000], 120, batch, prior))


@pytest.mark.parametrize(
    ("pulls", "lost", "time"), [(9, 4, 3), (1000, 37, 611), (10**6, 7 * 10**5, 12)]
)
def test_failures_within_a_jump_lie_at_random(pulls, lost, time):
    played = Jump(pulls, lost, pulls, lost)
    found = [failures_by(5 + time, 5, played, seed) for seed in range(300)]
    path = [failures_by(5 + t, 5, played, 1) for t in range(10)]
    assert_same_law(found, stream().hypergeometric(lost, pulls - lost, time, 10_000))
    assert set(np.diff(path)) <= {0, 1}


@pytest.mark.parametrize(
    ("wins", "losses", "bar"),
    [(0, 0, 0.7), (3, 9, 0.4), (40, 2, 0.98), (5, 0, 0.95), (-0.7, 3, 0.3)],
)
def test_a_candidate_gives_exactly_its_beta_tail(wins, losses, bar):
    rng, law = stream(), stats.beta(wins + 1, losses + 1)
    arm = thinning.Posterior(wins + 1, losses + 1, betaln(wins + 1, losses + 1), False, 0, 0, 0)
    thinning._fit_envelope(arm, thinning.Period(bar, math.log(bar), math.log1p(-bar)))
    assert arm.hazard < np.inf
    draws = np.array([thinning._propose(rng, arm, bar) for _ in range(10_000)])
    kept = min(law.sf(bar) / -math.expm1(-arm.hazard), 1 - 1e-9)
    assert stats.binomtest(int((draws > bar).sum()), 10_000, kept).pvalue > 1e-4
    assert stats.kstest(law.sf(draws[draws > bar]) / law.sf(bar), "uniform").pvalue > 1e-4


class Plain:
    """Keeps every arm's record, and stays after a success."""

    def __init__(self, horizon):
        self.horizon, self.arm, self.wins, self.losses = horizon, 0, [0], [0]
        self.settled = False

    def select(self):
        return self.arm

    def update(self, reward):
        (self.wins if reward else self.losses)[self.arm] += 1
        if not reward and not self.settled:
            self.arm = self.after_failure()
            if self.arm == len(self.wins):
                self.wins.append(0)
                self.losses.append(0)

    def best_if(self, done):
        self.settled = done
        return int(np.argmax(self.wins)) if done else len(self.wins)


class RecallingRun(Plain):
    def after_failure(self):
        target = math.isqrt(self.horizon)
        return self.best_if(self.wins[self.arm] >= target or len(self.wins) == target)


class Learning(Plain):
    def after_failure(self):
        rounds = int(math.sqrt(self.horizon) * math.log(self.horizon))
        return self.best_if(sum(self.wins) + sum(self.losses) >= rounds)


class EmpiricalCbt(Plain):
    def after_failure(self):
        c = math.log(math.log(self.horizon))
        shares = [(f / (s + f), s + f) for s, f in zip(self.wins, self.losses, strict=True)]
        bounds = [max(x / c, x - c * math.sqrt(x * (1 - x) / t)) for x, t in shares]
        return (
            bounds.index(min(bounds))
            if min(bounds) <= sum(self.losses) / self.horizon
            else len(bounds)
        )


@pytest.mark.parametrize(
    "reservoir", [uniform(), beta(2, 2.5), discrete([0, 0.2, 0.6])], ids=lambda r: r.key[:12]
)
@pytest.mark.parametrize(
    ("name", "plain"),
    [("recalling-run", RecallingRun), ("learning", Learning), ("empirical-cbt", EmpiricalCbt)],
)
def test_streak_kernels_give_the_same_law(name, plain, reservoir):
    world, horizon = World(reservoir), 80
    [ours] = by_engine(POLICIES[name].rule(world, horizon, {}, horizon), world, [horizon], 50_000)
    [theirs] = by_engine(UsersClass(plain, {"horizon": horizon}, {}, False), world, [horizon], 1500)
    for one, other in zip(ours, theirs, strict=True):
        assert_same_mean(one, other)


@pytest.mark.parametrize("policy", ["empirical-gittins", "empirical-cbt"])
def test_runs_do_not_depend_on_the_room_that_earlier_ones_needed(policy):
    world = World(beta(1, 4))
    engine = InLoop(rule_of(policy, 20_000, world), world, (1, 1), shared=False)
    first = engine.sample([20_000], np.random.default_rng(0), 5)
    assert engine.rooms[20_000] > FIRST_ROOM
    assert (engine.sample([20_000], np.random.default_rng(0), 5) == first).all()
