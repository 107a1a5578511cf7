"""Each rule against a twin that is written from its formula, and shares none of its code."""

import math

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import minimize_scalar
from scipy.special import betaincinv, entr, rel_entr

import twotarget
from benchmarks import baselines
from tests.support import arms_played, assert_same_mean, by_engine, rule_of
from twotarget.bandit.policies import POLICIES, ids
from twotarget.bandit.policies.ucb import KlUcb
from twotarget.bandit.reservoirs import beta
from twotarget.bandit.rules.index_formula import value
from twotarget.bandit.rules.player import NEVER, Counts, Now
from twotarget.bandit.rules.users_class import UsersClass
from twotarget.bandit.stopping.gittins_tables import index
from twotarget.bandit.world import World


def assert_plays_the_highest(agent, indices, arms, horizon, batch):
    """`indices` takes the successes, failures and waiting pulls of the whole pool, and the time."""
    rng = np.random.default_rng(0)
    means, (successes, failures, waiting) = rng.beta(2, 3, arms), np.zeros((3, arms))
    for start in range(0, horizon, batch):
        for time in range(start + 1, start + batch + 1):
            arm, expected = agent.select(), indices(successes, failures, waiting, time)
            assert expected[arm] > max(expected) - 1e-9, time
            waiting[arm] += 1
        for arm in np.repeat(range(arms), waiting.astype(int)):
            agent.update(won := rng.random() < means[arm], arm=arm)
            (successes if won else failures)[arm] += 1
        waiting[:] = 0


def at_the_mean(successes, failures, waiting):
    known = successes + failures
    mean = np.where(known, successes / np.maximum(known, 1), 0.5)
    return mean, known + waiting


def quantiles(successes, failures, waiting, time):
    mean, pulls = at_the_mean(successes, failures, waiting)
    return betaincinv(1 + mean * pulls, 1 + (1 - mean) * pulls, 1 - 1 / time)


def kl_bounds(successes, failures, waiting, time):
    mean, pulls = at_the_mean(successes, failures, waiting)
    bounds = baselines.kl_ucb(mean * pulls, pulls.clip(1), time)
    return np.where(successes + failures, bounds, 1e6 - pulls)


BOUNDS = {"bayes-ucb": quantiles, "kl-ucb": kl_bounds}


@pytest.mark.parametrize("name", BOUNDS)
@pytest.mark.parametrize(("arms", "batch"), [(1, 1), (6, 1), (40, 1), (9, 12)])
def test_confidence_bounds(name, arms, batch):
    assert_plays_the_highest(twotarget.agent(name, arms=arms), BOUNDS[name], arms, 600, batch)


@pytest.mark.parametrize("name", BOUNDS)
@pytest.mark.parametrize("delayed", [False, True])
def test_a_confidence_bound_still_leads_at_the_end_of_its_limit(name, delayed):
    """The worst case is for every failure to come, no success, and all the time to pass."""
    rng, longest = np.random.default_rng(0), 0
    for _ in range(300):
        arms = int(rng.integers(2, 12))
        pulls = np.ceil(10 ** rng.uniform(0, 4, arms)).astype(int)
        successes = rng.binomial(pulls, rng.random(arms) ** rng.choice([0.05, 1, 8]))
        counts, time = Counts(successes, pulls - successes, pulls), int(pulls.sum())
        now = Now(time, time, int(counts.failures.sum()), arms, 0, NEVER, 0, delayed)
        player = POLICIES[name].factory().player(arms, time, {})
        player.start(counts, now)
        arm, limit = player.choose(counts, now, None)

        failures, waiting = counts.failures.copy(), np.zeros(arms)
        if delayed:
            waiting[arm] = limit.pulls - 1
        else:
            failures[arm] += limit.failures - 1
        indices = BOUNDS[name](successes, failures, waiting, time + min(limit.pulls, 10**9))
        assert indices[arm] > max(indices) - 1e-9
        longest = max(longest, min(limit))
    assert longest > 100


@pytest.mark.parametrize("name", ["ucb", "kl-ucb", "ucb-f"])
def test_with_no_bonus_the_highest_mean_is_played_and_ties_go_to_the_first(name):
    assert arms_played(twotarget.agent(name, arms=3, c=0), "000000") == "012000"
    assert arms_played(twotarget.agent(name, arms=3, c=0), "01100000") == "01212121"


@pytest.mark.parametrize("c", [300, 1e6])
def test_kl_ucb_ranks_bounds_that_are_too_near_1_for_a_float(c):
    def digits(successes, failures, waiting, time):
        """−ln(1 − u), from kl(x, u) = −entropy − (1 − x)·ln(1 − u), as u is all but 1."""
        x, pulls = at_the_mean(successes, failures, waiting)
        with np.errstate(divide="ignore", invalid="ignore"):
            found = (c * math.log(time) + pulls * (entr(x) + entr(1 - x))) / failures
        return np.where(pulls, found.clip(max=1e12) / c, 1e15).round(9)

    agent, counts = twotarget.agent("kl-ucb", arms=5, c=c), np.zeros((3, 5))
    for time, u in enumerate(np.random.default_rng(0).random(100), 1):
        arm, expected = agent.select(), digits(*counts, time)
        assert expected[arm] == max(expected), time
        agent.update(won := u < arm / 6)
        counts[int(not won), arm] += 1


@pytest.mark.parametrize("pulls", [1, 7, 1e4, 1e8])
@pytest.mark.parametrize("level", [0, 1e-30, 1e-12, 1e-3, 0.7, 18, 1e7])
def test_the_kl_ucb_index_solves_its_equation(pulls, level):
    for successes in (0, 0.01, 1, pulls / 3, pulls - 1, pulls - 0.01, pulls):
        x = low = successes / pulls
        high = 1.0
        for _ in range(60):
            u = (low + high) / 2
            inside = pulls * (rel_entr(x, u) + rel_entr(1 - x, 1 - u)) <= level
            low, high = (u, high) if inside else (low, u)
        index = 1 + value(KlUcb(1.0).terms(successes, pulls, level), level)
        # Near its zero a divergence has only half the digits of a float.
        assert index == pytest.approx(low, abs=1e-11 if level > 0.1 else 1e-8)


@pytest.mark.parametrize("batch", [1, 12])
def test_moss(batch):
    def bounds(successes, failures, waiting, time):
        mean, pulls = at_the_mean(successes, failures, waiting)
        bonus = np.sqrt(np.maximum(np.log(600 / (7 * pulls.clip(1))), 0) / pulls.clip(1))
        return np.where(successes + failures, mean + bonus, 1e6 - pulls)

    assert_plays_the_highest(twotarget.agent("moss", 600, arms=7), bounds, 7, 600, batch)


def gittins_indices(tables, horizon, batch):
    """As the manual states it, from tables that another test holds to the true index."""
    batches = horizon / batch
    factor = np.clip(batches**0.3 / 4, 0.5, 1.4) if batch > 1 else 1.4
    weight = np.clip(batches**0.25, 1, 4)

    def indices(successes, failures, waiting, time):
        left = horizon - math.ceil(time / batch) * batch + 1
        rung = max(round(2 * math.log2(factor * left)), 0) if left > 1 else 0
        found = []
        for s, f, w in zip(successes, failures, weight * waiting, strict=True):
            mean = index(tables, 0, s, s + f) if w else 0
            found.append(index(tables, rung, s + w * mean, s + f + w))
        return found

    return indices


@pytest.mark.parametrize("batch", [1, 5, 60])
def test_gittins(batch):
    agent = twotarget.agent("gittins", 240, "beta(2,3)", supply=8, batch=batch)
    arms, indices = agent.rule.arms, gittins_indices(agent.rule.tables, 240, batch)
    assert_plays_the_highest(agent, indices, arms, 240, batch)


@pytest.mark.parametrize("batch", [1, 20])
def test_the_gittins_leader_is_kept_no_longer_than_it_leads(batch):
    world = World(beta(2, 3), supply=4, batch=batch)
    rule = rule_of("gittins", 60, world)
    indices = gittins_indices(rule.tables, 60, batch)

    class PullByPull:
        def __init__(self):
            self.time, self.counts = 0, np.zeros((3, rule.arms))

        def select(self):
            self.time += 1
            arm = int(np.argmax(indices(*self.counts, self.time)))
            self.counts[2, arm] += 1
            return arm

        def update(self, reward, arm):
            self.counts[:, arm] += reward, 1 - reward, -1

    [ours] = by_engine(rule, world, [60], 20_000)
    [theirs] = by_engine(UsersClass(PullByPull, {}, {}, False), world, [60], 400)
    for one, other in zip(ours, theirs, strict=True):
        assert_same_mean(one, other)


RECORDS = {
    "early": ([0, 1, 0, 0], [0, 0, 2, 0]),
    "close": ([30, 8, 2, 0], [20, 7, 3, 0]),
    "alike": ([2, 0, 2, 0, 0, 2], [1, 0, 1, 3, 0, 1]),
    "long": ([5200, 900, 30], [4800, 900, 45]),
    "low rates": ([9, 3, 0], [900, 400, 90]),
}


@pytest.mark.parametrize("record", RECORDS)
def test_ids_has_the_regret_and_information_of_sampled_means(record):
    successes, failures = RECORDS[record]
    state = twotarget.agent("ids", arms=len(successes), seed=0).state()
    state["record"] |= {"successes": successes, "failures": failures}
    state["record"]["time"] = sum(successes + failures)
    (agent := twotarget.agent(state=state)).select()
    kinds, records = agent._player.kinds, list(zip(successes, failures, strict=True))
    kind = [list(dict.fromkeys(records)).index(one) for one in records]

    draws = np.random.default_rng(0).beta(*np.add(RECORDS[record], 1), (2_000_000, len(successes)))
    best, means = draws.argmax(axis=1), draws.mean(axis=0)
    shifts = [(np.mean(best == a), draws[best == a].mean(axis=0) - means) for a in np.unique(best)]
    assert kinds.regret[kind] == pytest.approx(draws.max(axis=1).mean() - means, rel=0.03)
    assert kinds.information[kind] == pytest.approx(sum(p * x * x for p, x in shifts), rel=0.03)


def test_ids_spreads_a_batch_evenly_over_arms_that_are_alike():
    agent = twotarget.agent("ids", arms=5, seed=0)
    pulls = np.bincount([agent.select() for _ in range(2000)], minlength=5)
    assert stats.chisquare(pulls).pvalue > 1e-4


@pytest.mark.parametrize("seed", range(8))
def test_ids_finds_the_mixture_of_least_ratio(seed):
    regret, information = np.sort(np.random.default_rng(seed).random((2, 5)) ** [[1], [4]])

    def ratio(share, pair):
        weights = [share, 1 - share]
        return np.dot(regret[pair], weights) ** 2 / np.dot(information[pair], weights)

    found = ids.Mixture()
    ids._mix(regret, information, found)
    pairs = ([a, b] for a in range(5) for b in range(5))
    least = min(minimize_scalar(ratio, bounds=(0, 1), args=(pair,)).fun for pair in pairs)
    assert ratio(found.share, [found.first, found.second]) <= least * (1 + 1e-9)


@pytest.mark.parametrize(
    ("policy", "rewards"),
    [
        # The first arm goes at one failure, the second at two in a row, the third at three.
        ("failures-in-a-row", "110 010100 0010011000 0001000"),
        # The target is ⌊√t⌋. A first run of 1 lasts until t = 4, and one of 3 until t = 16.
        ("single-target-anytime", "0 101 111000101011 1110 11110 1111100"),
    ],
)
def test_the_earlier_rules_by_hand(policy, rewards):
    lives = [len(life) for life in rewards.split()]
    played = arms_played(twotarget.agent(policy), rewards)
    assert [played.count(str(arm)) for arm in range(len(lives))] == lives


def test_random_play_takes_every_arm_of_a_supply_equally_often():
    agent = twotarget.agent("random", supply=5, seed=0)
    pulls = np.bincount([agent.select() for _ in range(5000)])
    assert len(pulls) == 5
    assert stats.chisquare(pulls).pvalue > 1e-4
