"""A schedule's engines, against one another and against brute force."""

import math
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import twotarget
from tests.support import assert_mean, assert_same_mean, by_agent, by_engine
from twotarget.bandit.exact import renewal
from twotarget.bandit.exact.routes import MAX_RENEWAL_HORIZON, Exact
from twotarget.bandit.policies.two_target import two_target
from twotarget.bandit.policies.two_target_anytime import Anytime, time_of_root
from twotarget.bandit.reservoirs import beta, discrete, scipy, uniform
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.simulate import screen
from twotarget.bandit.world import World

shapes = st.sampled_from([0.3, 0.5, 1, 2, 3.7])
means = st.lists(st.sampled_from([0, 0.05, 0.3, 0.5, 0.8, 0.95, 1]), min_size=1, max_size=4)
reservoirs = st.one_of(
    st.builds(beta, shapes, shapes),
    st.builds(discrete, means),
    st.sampled_from([uniform(0.2, 0.7), uniform(0.5, 1), scipy("triang", 0.3)]),
)
targets = st.integers(0, 40) | st.just(math.inf)
schedules = st.dictionaries(st.integers(1, 14), targets, max_size=5).map(Schedule)


def brute_force(schedule, reservoir, horizon):
    """Regret and arms, by recursion over every state of the agent."""
    tests, nodes = schedule.tests(), reservoir.nodes(horizon, horizon)

    @cache
    def chance(s, f):
        return np.exp(nodes.log_joint(s, f)).sum()

    @cache
    def value(left, s, f):
        if not left or chance(s, f) < 1e-200:
            return np.zeros(2)
        fails = chance(s, f + 1) / chance(s, f)
        after_failure = (0, 0) if s < tests.get(f + 1, 0) else (s, f + 1)
        return (
            np.array([fails - (1 - reservoir.top), s == f == 0])
            + fails * value(left - 1, *after_failure)
            + (1 - fails) * value(left - 1, s + 1, f)
        )

    return value(horizon, 0, 0)


@settings(max_examples=60)
@given(schedules, reservoirs, st.integers(1, 30))
def test_exact_matches_brute_force(schedule, reservoir, horizon):
    expected = brute_force(schedule, reservoir, horizon)
    assert Exact(schedule, reservoir, horizon).values() == pytest.approx(
        expected, rel=1e-9, abs=1e-12
    )


def assert_exact(samples, schedule, reservoir, horizon):
    regret, arms = Exact(schedule, reservoir, horizon).values()
    for runs, expected in zip(samples, (regret, arms, regret), strict=True):
        # An event too rare to appear in the sample leaves no spread, so allow for one.
        assert_mean(runs, expected, stderr=1 / len(runs))


@settings(max_examples=25)
@given(schedules, reservoirs, st.integers(1, 150))
def test_a_schedules_engines_agree(schedule, reservoir, horizon):
    world = World(reservoir)
    [by_screens] = by_engine(schedule, world, [horizon], 4000)
    [by_visits] = by_engine(schedule, world, [horizon], 500, shared=True)
    [by_pulls] = by_agent(schedule, world, [horizon], 300)
    for samples in (by_screens, by_visits, by_pulls):
        assert_exact(samples, schedule, reservoir, horizon)
        assert_same_mean(samples[2] ** 2, by_screens[2] ** 2)


@pytest.mark.parametrize(
    "reservoir", [beta(1, 2), beta(4, 50), uniform(0, 0.6)], ids=lambda r: r.key
)
@pytest.mark.parametrize(
    "tests", [{1: 4, 3: 30}, {2: math.inf}, {f: f // 3 + 1 for f in range(1, 400, 7)}], ids=len
)
def test_rejected_arms_can_be_counted_rather_than_drawn(tests, reservoir, monkeypatch):
    monkeypatch.setattr(screen, "MANY", 4)  # So that the horizon often falls among them.
    [samples] = by_engine(Schedule(tests), World(reservoir), [2000], 1500)
    assert_exact(samples, Schedule(tests), reservoir, 2000)


@settings(max_examples=30)
@given(st.lists(st.integers(0, 12), min_size=1, max_size=8), shapes, shapes)
def test_the_two_exact_routes_agree(steps, a, b):
    schedule, reservoir = Schedule(np.cumsum(steps) // 2), beta(a + 1, b)
    settled = Exact(schedule, reservoir, 100_000).by_attempts
    assert settled == pytest.approx(Exact(schedule, reservoir, 100_000).by_renewal(), rel=1e-9)


@pytest.mark.parametrize(
    "reservoir", [beta(0.05, 1), scipy("truncnorm", -5, 5, loc=0.5, scale=0.1)]
)
def test_the_routes_agree_at_the_renewal_limit(reservoir):
    horizon = MAX_RENEWAL_HORIZON
    schedule = two_target(horizon, reservoir.tail, 30)
    settled = Exact(schedule, reservoir, horizon).by_attempts
    assert settled == pytest.approx(Exact(schedule, reservoir, horizon).by_renewal(), rel=1e-9)


def test_the_band_of_a_long_schedule_loses_nothing():
    """Here failures run into the hundreds, so the renewal route skips most states."""
    schedule = Schedule({f: int(0.9 * f - 8) for f in range(10, 600, 20)})
    reservoir = uniform(0, 0.6)
    settled = Exact(schedule, reservoir, 200_000).by_attempts
    assert settled == pytest.approx(Exact(schedule, reservoir, 200_000).by_renewal(), rel=1e-9)


def test_renewal_in_blocks_is_the_plain_recursion(monkeypatch):
    monkeypatch.setattr(renewal, "BLOCK", 16)
    for length in (5, 40, 150):
        dropped = np.append(0, np.random.default_rng(0).dirichlet(np.ones(length + 1))[:-1])
        u = [1.0]
        for t in range(1, 150):
            u.append(sum(dropped[k] * u[t - k] for k in range(1, min(t, length) + 1)))
        assert renewal.starts(dropped, 150) == pytest.approx(u, abs=1e-13)


def test_exact_serves_every_whole_decade():
    for reservoir in (uniform(), beta(1, 2)):
        for m in (2, 3, 7, 20):
            for n in (10**power for power in range(19)):
                assert Exact(two_target(n, reservoir.tail, m), reservoir, n).available


def test_in_a_gap_auto_simulates_and_exact_refuses():
    assert twotarget.run(horizons=1e8, m=200, replicates=10).method[0] == "simulate"
    with pytest.raises(twotarget.InputError, match="no exact route reaches 1e-8"):
        twotarget.run(horizons=1e8, m=200, method="exact")


def test_a_first_target_beyond_the_screens_table():
    schedule, horizon = Schedule({2: 30_000}), 10**6
    [samples] = by_engine(schedule, World(beta(1, 1.5)), [horizon], 300)
    assert_exact(samples, schedule, beta(1, 1.5), horizon)


@settings(max_examples=8)
@given(shapes, shapes, st.sampled_from([2, 3, 9]), st.integers(1, 400))
def test_anytime_simulation_matches_the_agent(a, b, m, horizon):
    world = World(beta(a, b))
    rule = Anytime(world.reservoir.tail, m)
    by_runs = by_engine(rule, world, [horizon, 1000], 10_000, shared=True)[0]
    for ours, theirs in zip(by_runs, by_agent(rule, world, [horizon], 300)[0], strict=True):
        assert_mean(theirs, ours.mean(), ours.std() / 100)


@given(shapes, shapes, st.integers(2, 9), st.integers(0, 200))
def test_outgrown_times_invert_the_targets(a, b, m, successes):
    rule = Anytime(beta(a, b).tail, m)
    log_scale = math.log(rule.tail.beta / rule.tail.alpha)
    for which, (root, degree) in enumerate([(successes + 1, b + 2), ((successes + 1) / m, b + 1)]):
        if (time := time_of_root(root, degree, log_scale)) < 10**10:
            assert rule.targets(time - 1)[which] <= successes < rule.targets(time)[which]
