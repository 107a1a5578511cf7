"""empirical-gittins: its parts against plain formulas, and the whole against told policies."""

import math

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import brentq
from scipy.special import logsumexp, softmax

import twotarget
from tests.support import arms_played, assert_same_mean, by_agent, by_engine, rows_of, rule_of
from twotarget.bandit.empirical import prior
from twotarget.bandit.empirical.grid import Grid, Spacing, lay_out, space
from twotarget.bandit.empirical.index import Belief, believe
from twotarget.bandit.empirical.model import Model, improve
from twotarget.bandit.reservoirs import beta, discrete, uniform
from twotarget.bandit.rules.player import NEVER, Counts
from twotarget.bandit.simulate.looping import InLoop
from twotarget.bandit.simulate.run import ARMS, FAILURES, Log
from twotarget.bandit.simulate.streams import streams
from twotarget.bandit.world import World
from twotarget.compiled import compiled, elementary
from twotarget.compiled.records import packed

BOTH = ["empirical-gittins", "empirical-gittins-anytime"]


def test_exp_and_log():
    for x in (*np.linspace(-300, 700, 500), 0, 1e-17):
        assert elementary.exp(x) == pytest.approx(math.exp(x), rel=1e-10)
    for x in (*np.geomspace(1e-300, 1e300, 500), 1, 0.5**0.5, 2**0.5):
        assert elementary.log(x) == pytest.approx(math.log(x), abs=1e-10)


@pytest.mark.parametrize("horizon", [1, 300, 1e6])
@pytest.mark.parametrize(
    ("a", "b", "successes", "failures"),
    [(1, 1, 0, 0), (1, 1, 40, 1), (2, 18, 0, 0), (2, 18, 30, 70), (2, 9000, 5, 4000)],
)
def test_the_index_is_the_root_of_its_formula(a, b, successes, failures, horizon):
    law = stats.beta(a + successes, b + failures)
    rates = np.linspace(*law.ppf([1e-14, 1 - 1e-14]), 400_001)
    density = law.pdf(rates)

    def worth(price):
        drift = rates - price
        return density @ (drift * (drift + np.sqrt(drift**2 + 2 * price * (1 - price) / horizon)))

    expected = brentq(worth, law.mean(), rates[-1])
    grid, spacing, belief = Grid.blank(), Spacing(), Belief()
    space(spacing, expected, 10**6)
    points = lay_out(grid, spacing)
    grid.log_prior[:] = a * grid.log_success + b * grid.log_failure + grid.log_width
    believe(belief, grid, points, successes, failures, horizon)
    assert belief.estimate == pytest.approx(law.mean(), rel=0.01)
    if horizon == 1:  # The price is then at the posterior, and so the grid is fine there.
        assert belief.strength == pytest.approx(a + b + successes + failures + 1, rel=0.05)
    deviation = math.sqrt(expected * (1 - expected) / horizon)
    assert abs(belief.index - expected) < 0.05 * deviation + 0.01 * (expected - law.mean())


def learnt(successes, failures, price, rounds):
    counts = Counts(np.array(successes), np.array(failures), np.add(successes, failures))
    model = packed(Model.of(len(successes), Spacing(), prior.Window()))
    settled = [_improve(model, counts, len(successes), price, 10_000) for _ in range(rounds)]
    points = lay_out(model.grid, model.spacing)
    return model, Grid(*(column[:points] for column in model.grid)), settled[-1]


_improve = compiled(improve)


def test_the_prior_is_the_mixture_of_every_hypothesis_by_its_posterior():
    successes, failures = [0, 0, 0, 3, 3, 20, 1], [2, 2, 2, 9, 9, 31, 5]
    model, grid, _ = learnt(successes, failures, 0.4, rounds=2)
    likelihoods = stats.binom.pmf(np.c_[successes], np.c_[np.add(successes, failures)], grid.rates)
    laws, log_posteriors = [], []
    for a, b in zip(model.weighing.laws.a, model.weighing.laws.b, strict=True):
        log_prior = stats.norm.logpdf(
            [math.log(a / b), math.log(a * b / (a + b))], [0, 0.4], [3, 1.3]
        )
        mass = softmax(a * grid.log_success + b * grid.log_failure + grid.log_width) + 1e-130
        tails = np.cumsum(mass[::-1])[::-1]
        depths = stats.expon(0.1, 3)
        tops = -np.diff(depths.sf(-np.log(tails)), append=0)
        hypotheses = [(mass, 0.15)]
        for top, chance in enumerate(tops):
            cut = np.where(np.arange(len(mass)) <= top, mass, 0)
            piled = cut + (np.arange(len(mass)) == top) * (tails[top] - mass[top])
            hypotheses += [(cut / cut.sum(), 0.65 * chance), (piled, 0.2 * chance)]
        for law, chance in hypotheses:
            laws.append(law)
            evidence = np.log(likelihoods @ law + 1e-300).sum()
            log_posteriors.append(log_prior.sum() + math.log(chance + 1e-300) + evidence)
    expected = np.exp(log_posteriors - logsumexp(log_posteriors)) @ laws
    assert np.exp(grid.log_prior) == pytest.approx(expected, rel=1e-6, abs=1e-11)


@pytest.mark.parametrize(
    ("reservoir", "quantile"), [(beta(2, 18), 0.32), (uniform(0, 0.5), 0.495)], ids=["beta", "cut"]
)
def test_from_nothing_it_finds_the_law_of_many_arms(reservoir, quantile):
    rng = np.random.default_rng(0)
    failures = rng.binomial(400, reservoir.draw(rng, 3000))
    _, grid, settled = learnt(400 - failures, failures, quantile, rounds=20)
    assert settled
    below = np.cumsum(masses := np.exp(grid.log_prior)) - masses / 2
    assert np.interp(0.99, below, grid.rates) == pytest.approx(quantile, abs=0.02)


@pytest.mark.parametrize("policy", BOTH)
@pytest.mark.parametrize("batch", [1, 25])
def test_it_learns_nothing_of_the_world_but_the_results_of_its_pulls(policy, batch):
    """The same arms and draws give the same runs, whichever reservoir they are said to be from."""
    chances, runs = np.random.default_rng(0).random((30, 20)), []
    for reservoir in (uniform(), beta(4, 250), discrete([0, 1])):
        world = World(reservoir, supply=20, batch=batch)
        log = Log(np.array([500, NEVER]), np.empty((30, 1, 3)))
        engine = InLoop(rule_of(policy, 500, world), world, reservoir.fitted(), shared=False)
        engine.play_drawn(chances, np.zeros(30), streams(np.random.default_rng(1), 30), log)
        runs.append(log.totals[:, 0, [ARMS, FAILURES]].tolist())
    assert runs[0] == runs[1] == runs[2]
    assert len({failures for _, failures in runs[0]}) > 10
    [row] = rows_of(policy=policy, horizons=5, batch=batch, supply=3)
    assert row.told == "nothing"
    with pytest.raises(twotarget.InputError, match="would change nothing"):
        twotarget.agent(f"{policy}(reservoir=beta(2,18))", 10, supply=3)


@pytest.mark.parametrize(("supply", "batch"), [(None, 1), (3, 500)])
def test_long_jumps_have_the_law_of_single_pulls(supply, batch):
    world = World(beta(2, 30), supply, batch)
    rule = rule_of("empirical-gittins", 1500, world)
    [ours], [theirs] = by_engine(rule, world, [1500], 1500), by_agent(rule, world, [1500], 60)
    for one, other in zip(ours, theirs, strict=True):
        assert_same_mean(one, other)


@pytest.mark.parametrize(
    ("told", "world", "mean"),
    [
        ("tuned", {"reservoir": "uniform(0,0.5)", "horizons": 3e4}, 0.25),
        ("tuned", {"reservoir": "beta(2,18)", "horizons": 1e4}, 0.1),
        ("gittins", {"reservoir": "beta(2,18)", "horizons": 4000, "supply": 80, "batch": 400}, 0.1),
    ],
)
def test_it_keeps_nine_tenths_of_the_told_policys_gain(told, world, mean):
    theirs, ours = rows_of(policy=[told, "empirical-gittins"], replicates=500, **world)
    random = mean * world["horizons"]
    assert ours.successes - random > 0.9 * (theirs.successes - random)


def test_with_ten_arms_it_beats_the_independent_figure_for_ids():
    [row] = rows_of(policy="empirical-gittins", horizons=1000, supply=10, replicates=2000)
    assert row.ci_high < 18.4


@pytest.mark.parametrize("policy", BOTH)
@pytest.mark.parametrize(
    ("world", "most_regret"),
    [
        ({"reservoir": "discrete([0])"}, 0),
        ({"reservoir": "discrete([1])"}, 0),
        ({"reservoir": "discrete([0.3])"}, 0),
        ({"reservoir": "discrete([0,1],[9,1])"}, 20),
        ({"reservoir": "discrete([0,0.5],[50,1])", "batch": 10}, 3000),
        ({"reservoir": "discrete([0.1,0.7],[9,1])"}, 1000),
        ({"supply": 1}, 0),
        ({"supply": 5, "batch": 10**6}, 40_000),
    ],
    ids=str,
)
def test_it_is_sane_at_the_edges(policy, world, most_regret):
    [row] = rows_of(policy=policy, horizons=1e5, replicates=20, **world)
    assert row.regret <= most_regret + 1e-6
    assert row.arms <= row.horizon / 10


def test_an_agent_spreads_a_batch_that_it_was_not_told_of():
    agent = twotarget.agent("empirical-gittins-anytime", supply=30)
    pulls = np.bincount([agent.select() for _ in range(600)])
    assert pulls.tolist() == [20] * 30


def test_an_agent_plays_on_beyond_its_horizon():
    assert arms_played(twotarget.agent("empirical-gittins", 5), "1" * 300) == "0" * 300


@pytest.mark.parametrize(
    "change",
    [{"price": 1}, {"gap": 0}, {"h": math.nan}, {"log_prior": [0.0] * 999}, {"level": 1e300}],
    ids=lambda change: next(iter(change)),
)
def test_a_damaged_fit_is_refused(change):
    agent = twotarget.agent("empirical-gittins", 99)
    arms_played(agent, "0010" * 5)
    state = agent.state()
    state["memory"] |= change
    with pytest.raises(twotarget.InputError, match="damaged"):
        twotarget.agent(state=state)
