"""Every shortcut keeps its policy's law, as a plain pull-by-pull implementation shows."""

import math

import numpy as np
import pytest
from scipy import stats

from benchmarks import baselines
from tests.support import assert_same_mean, launch
from twotarget.bandit.agents import play
from twotarget.bandit.kernels import scan, streaks, thompson, tournament
from twotarget.bandit.policies import POLICIES
from twotarget.bandit.reservoirs import beta, discrete, uniform

PLAIN = {"ucb": baselines.ucb, "kl-ucb": baselines.kl_ucb, "ucb-f": baselines.ucb_f}
POOLS = {
    "spread": np.random.default_rng(1).random(23),
    "alike": np.full(6, 0.5),
    "rare successes": 1 - np.random.default_rng(2).random(9) / 10,
    "certain": np.array([1.0, 0.3, 0.0, 1.0, 0.0]),
    "one": np.array([0.4]),
}


def stream():
    return np.random.default_rng(7)


@pytest.mark.parametrize("rule", PLAIN)
@pytest.mark.parametrize("pool", POOLS)
@pytest.mark.parametrize("gradual", [False, True])
def test_index_kernels_make_the_same_choices_on_the_same_luck(rule, pool, gradual):
    chances = POOLS[pool]
    arrivals = np.arange(len(chances)) ** (1 + gradual) + 1
    for horizon in (40, 1200):
        [expected] = baselines.pool(PLAIN[rule], stream(), chances[None], horizon, arrivals)
        code = tournament.RULES.index(rule)
        assert tournament.play(stream(), chances, arrivals, horizon, code) == expected
        if rule != "kl-ucb":
            assert scan.play(stream(), chances[None], arrivals, horizon, rule) == [expected]


def test_scanned_runs_do_not_disturb_one_another():
    chances = stream().random((5, 100))
    expected = baselines.pool(baselines.ucb, stream(), chances, 3000)
    assert (scan.play(stream(), chances, np.arange(1, 101), 3000, "ucb") == expected).all()


@pytest.mark.parametrize("pool", POOLS)
@pytest.mark.parametrize(
    ("kernel", "plain"), [(thompson.play, baselines.thompson), (streaks.greedy, baselines.greedy)]
)
def test_sampling_kernels_give_the_same_law(kernel, plain, pool):
    rng, chances = stream(), POOLS[pool]
    ours = [kernel(rng, chances, 300)[0] for _ in range(6000)]
    theirs = baselines.pool(plain, rng, np.tile(chances, (1500, 1)), 300)
    assert_same_mean(ours, theirs)
    assert stats.ks_2samp(ours, theirs, method="asymp").pvalue > 1e-4


@pytest.mark.parametrize(
    ("wins", "losses", "bar"), [(0, 0, 0.7), (3, 9, 0.4), (40, 2, 0.98), (5, 0, 0.95)]
)
def test_a_woken_arm_gives_exactly_its_beta_tail(wins, losses, bar):
    rng, law = stream(), stats.beta(wins + 1, losses + 1)
    arms = np.zeros((1, 6))
    arms[0, :3] = wins, losses, -law.logpdf(0.5) + (wins + losses) * math.log(0.5)
    thompson._envelop(arms, 0, bar, math.log(bar), math.log1p(-bar))
    assert arms[0, thompson.HAZARD] < np.inf
    draws = np.array([thompson._propose(rng, arms, 0, bar) for _ in range(10_000)])
    woken = -math.expm1(-arms[0, thompson.HAZARD])
    assert (
        stats.binomtest(int((draws > bar).sum()), 10_000, min(law.sf(bar) / woken, 1 - 1e-9)).pvalue
        > 1e-4
    )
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
    rng, horizon = stream(), 80
    ours = POLICIES[name].job(reservoir, horizon, {}).simulate(rng, 50_000)
    theirs = np.transpose([play(plain(horizon), reservoir, horizon, rng) for _ in range(1500)])
    for one, other in zip(ours, theirs, strict=True):
        assert_same_mean(one, other)


def test_kernels_are_compiled_once_and_keep_apart_across_processes(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "compiled"))
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")

    def output(policies):
        csv, log = launch(f"run --policy {policies} --horizons 50 --jobs 1 -o -").communicate()
        return log + csv

    apart = [output(policy) for policy in ("ucb", "ucb-f")]
    together = output("ucb,ucb-f")
    assert all("data saved" in text for text in apart)
    assert "data saved" not in together
    assert together.splitlines()[-2:] == [text.splitlines()[-1] for text in apart]
