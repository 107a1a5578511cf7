"""The reservoir that counts describe, and the range that they leave open."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from threadpoolctl import threadpool_limits

from twotarget.bandit.exact.ranges import GROWTH, percentiles, rough_successes, successes_range
from twotarget.bandit.exact.routes import Exact
from twotarget.bandit.reservoirs import discrete
from twotarget.bandit.reservoirs.counts import Counts
from twotarget.bandit.reservoirs.mixture import most_likely
from twotarget.bandit.reservoirs.records import MAX_RECORDS, Records
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.stopping.search import tune

TWO_RATES = discrete([0.01, 0.05], [9, 1])


def fit(successes, trials):
    return Counts(np.array(successes, float), np.broadcast_to(trials, len(successes)) * 1.0)


def mean(reservoir):
    return reservoir.top - reservoir.mean_gap()


def exact(schedule, reservoir, horizon):
    return horizon * reservoir.top - Exact(schedule, reservoir, horizon).values()[0]


def two_rates(seed, trials):
    rng = np.random.default_rng(seed)
    return fit(rng.binomial(trials, rng.choice(TWO_RATES.means, 1000, p=TWO_RATES.weights)), trials)


@cache
def uneven():
    rng = np.random.default_rng(0)
    trials = np.ceil(rng.lognormal(5, 2, 2000)).astype(int)
    return rng.binomial(trials, rng.beta(2, 98, 2000)), trials


def test_lucky_single_trials_promise_nothing():
    def with_lucky(count):
        successes = [1000, 1500, 2000, 2500, 3000, 4000] + [0] * 100 + [1] * count
        return fit(successes, [100_000] * 6 + [1] * (100 + count))

    assert exact(tune(reservoir := with_lucky(2), 10**5), reservoir, 10**5) <= 4100
    assert with_lucky(10).top < 0.2


@pytest.mark.parametrize(
    "lucky", [[(1, 1)], [(2, 2)], [(1, 2)], [(1, 1)] * 3, [(3, 4), (0, 1), (0, 2)]], ids=str
)
@pytest.mark.parametrize(
    "others", [[(12, 400), (9, 150)], [(2, 9000), (7, 8000)], [(k, 300) for k in range(5, 15)]]
)
def test_lucky_items_do_not_carry_a_small_catalogue(others, lucky):
    without, with_them = (fit(*np.transpose(rows)) for rows in (others, others + lucky))
    assert mean(with_them) == pytest.approx(mean(without), rel=0.05)
    assert with_them.top == pytest.approx(without.top, rel=0.05)
    assert spread(with_them, lambda other: other.top)[1] > 0.4


def spread(reservoir, quantity):
    return percentiles([quantity(other) for other in reservoir.resamples])


def test_a_lucky_trial_that_is_the_only_success_promises_the_overall_rate():
    assert fit([0, 0, 1], [400, 150, 1]).top == pytest.approx(1 / 551)


@pytest.mark.parametrize("rows", [[(30, 40)], [(4, 5)] * 4])
def test_little_tried_items_count_once_they_are_beyond_luck(rows):
    assert mean(fit(*np.transpose([(12, 400), (9, 150), *rows]))) > 0.25


def test_items_with_one_true_rate_promise_next_to_no_gain():
    rng = np.random.default_rng(0)
    fits = [fit(rng.binomial(500, 0.02, 50), 500) for _ in range(8)]
    assert np.mean([reservoir.top / mean(reservoir) for reservoir in fits]) < 1.05


def test_no_promise_rests_on_one_item_though_the_range_may():
    rng = np.random.default_rng(0)
    low = rng.binomial(900, rng.beta(2, 98, 6000))
    without, with_it = fit(low, 900), fit([*low, 923], [900] * 6000 + [924])
    assert with_it.top < 1.2 * without.top
    assert spread(with_it, lambda other: other.top)[1] > 0.99


def test_a_schedule_earns_its_promise_on_the_true_law():
    reservoir = two_rates(0, 5000)
    schedule = tune(reservoir, 10_000)
    earned = exact(schedule, TWO_RATES, 10_000)
    assert exact(schedule, reservoir, 10_000) == pytest.approx(earned, rel=0.05)
    assert earned > 0.99 * exact(tune(TWO_RATES, 10_000), TWO_RATES, 10_000)


def test_noisy_counts_invent_no_better_items():
    assert np.median([two_rates(seed, 50).top for seed in range(9)]) <= 1.1 * 0.05


def test_the_fit_is_smooth_only_where_held_out_items_favour_that():
    rng = np.random.default_rng(0)
    assert fit(rng.binomial(10**5, rng.beta(2, 98, 1000)), 10**5).smooth_share > 0.9
    assert two_rates(0, 5000).smooth_share < 0.1


def test_caution_leaves_the_mean_rate_alone():
    rng = np.random.default_rng(0)
    rates = rng.binomial(200, rng.beta(2, 98, 1000)) / 200
    assert mean(fit((rates * 200).round(), 200)) == pytest.approx(
        rates.mean(), abs=stats.sem(rates) / 4
    )


def test_neither_the_order_of_items_nor_threads_change_the_fit():
    successes, trials = np.multiply(uneven(), [[0.9], [1]])  # Fractions, whose sums round.
    with threadpool_limits(2):
        backwards = fit(successes[::-1], trials[::-1])
    assert backwards == fit(successes, trials)


def test_the_key_covers_the_resamples(monkeypatch):
    before = fit([1, 5, 30] * 5, 100)
    monkeypatch.setattr("twotarget.bandit.reservoirs.counts.REACH", 1)
    after = fit([1, 5, 30] * 5, 100)
    assert discrete(before.means, [*before.weights]) == discrete(after.means, [*after.weights])
    assert before != after


def test_items_that_are_all_certain():
    reservoir = fit([0, 900, 0] * 20, 900)
    assert reservoir.top > 0.99
    assert mean(reservoir) == pytest.approx(1 / 3, abs=1e-3)


@settings(max_examples=10)
@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 2, 50, 1e6, 1e15])), max_size=12))
def test_any_counts_give_a_law(items):
    rates, trials = np.transpose([(0.5, 2), *items])
    reservoir = fit((rates * trials).round(), trials)
    for law in (reservoir, *reservoir.resamples):
        assert 0 <= law.means[0] <= law.top <= 1
        assert law.weights.sum() == pytest.approx(1)


def test_the_mixture_is_as_likely_as_that_of_a_long_run_of_em():
    records = Records.of(*np.array(uneven(), float))
    likelihoods, items = records.likelihoods(rates := records.rates()), records.items
    weights = most_likely(likelihoods, items, em := np.full(len(rates), 1 / len(rates)))
    for _ in range(2000):
        em = (em * (items / (likelihoods @ em) @ likelihoods) / items.sum()).clip(1e-100)
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)
    assert items @ np.log(likelihoods @ weights) > items @ np.log(likelihoods @ em) - 0.05


def test_pooling_many_items_keeps_their_totals_and_their_spread():
    rng = np.random.default_rng(0)
    trials = rng.integers(1, 5000, 200_000)
    successes = rng.binomial(trials, rng.beta(2, 60, len(trials)))
    records = Records.of(successes * 1.0, trials * 1.0)
    assert len(records.items) <= MAX_RECORDS
    assert records.items @ records.successes == pytest.approx(successes.sum())
    reservoir = fit(successes, trials)
    variance = np.cov(reservoir.means, aweights=reservoir.weights, ddof=0)
    assert variance == pytest.approx(stats.beta(2, 60).var(), rel=0.03)


def boundary(rate, failures):
    """Drops an arm that falls a standard deviation behind `rate`."""
    return Schedule.of(failures, (failures * rate - np.sqrt(failures * rate)) / (1 - rate) + 1)


@pytest.mark.parametrize(
    ("schedule", "means", "horizon"),
    [
        (Schedule([]), [0.1, 0.5], 100),
        (Schedule([np.inf]), [0, 0.5, 1], 1),
        (Schedule([np.inf]), [0, 0.5, 0.999], 5000),
        (Schedule({1: 2, 3: 9}), [0, 0.3, 0.9], 7),
        (Schedule({20: 1}), [0, 0, 0, 0.2], 45),
        (boundary(0.05, np.arange(1, 20_000)), [0.01] * 20 + [0.045, 0.049, 0.052], 10**5),
        (boundary(0.5, np.arange(1, 10_000)), [0.1] * 50 + [0.45, 0.49, 0.503], 30_000),
        (boundary(0.99, np.arange(1, 300)), [0.5] * 50 + [0.98, 0.99], 50_000),
        (Schedule({5000: 5000, 5001: 20_000}), [0.2, 0.5, 0.8], 40_000),
        (Schedule({1: 30, 3: 100}), [0.1] * 1000 + [0.7, 0.8], 10**18),
        (Schedule({5: 10**7}), [0.5, 1 - 1e-6, 1 - 1e-7], 10**12),
    ],
)
def test_rough_successes_match_the_exact_engine(schedule, means, horizon):
    reservoirs = [discrete(means), discrete(means[1:])]
    expected = [exact(schedule, reservoir, horizon) for reservoir in reservoirs]
    assert rough_successes(schedule, reservoirs, horizon) == pytest.approx(expected, rel=5e-3)


@pytest.mark.parametrize(
    ("schedule", "means"),
    [
        (boundary(0.5, np.arange(1, 10_000)), [0] * 10_000 + [0.5]),
        (Schedule({5000: 5000}), [0] * 100 + [0.495]),
        (Schedule({5000: 5000, 20_000: 10**6}), [0, 0, 0.495]),
    ],
)
def test_rough_successes_that_all_rest_on_a_borderline_arm_are_off_by_under_a_look(schedule, means):
    [successes] = rough_successes(schedule, [discrete(means)], 50_000)
    assert successes == pytest.approx(exact(schedule, discrete(means), 50_000), rel=GROWTH - 1)


def test_a_long_schedule_at_a_long_horizon_tells_close_rates_apart():
    """Its last test, at 1e9 pulls, is 14 standard deviations from each of the top two rates."""
    schedule = boundary(0.05, np.geomspace(1, 9.5e8, 8000).astype(int))
    [successes] = rough_successes(schedule, [discrete([0.01, 0.0499, 0.0501])], 10**18)
    assert successes == pytest.approx(0.0501e18, rel=1e-5)


def test_the_range_is_that_of_the_exact_engine_over_the_resamples():
    reservoir, schedule = fit(*uneven()), boundary(0.04, np.arange(1, 200))
    low, high = successes_range(schedule, reservoir, 1000)
    assert low < exact(schedule, reservoir, 1000) < high
    assert (low, high) == pytest.approx(
        spread(reservoir, lambda other: exact(schedule, other, 1000)), rel=5e-3
    )


def test_the_range_mostly_holds_the_truth():
    schedule = boundary(0.04, np.arange(1, 2000))
    truth = exact(schedule, TWO_RATES, 10**5)
    ranges = [successes_range(schedule, two_rates(seed, 300), 10**5) for seed in range(10)]
    assert sum(low <= truth <= high for low, high in ranges) >= 8
    assert np.median([high / low for low, high in ranges]) < 1.5
