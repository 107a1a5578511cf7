"""Whether a catalogue's promise holds on items that it was not fitted to.

    python -m benchmarks.promises [CATALOGUE.csv]

Catalogues are drawn from known laws. Given a file of successes and trials, its random halves are
tested against each other instead.
"""

import sys
from pathlib import Path

import numpy as np
from scipy import stats

from twotarget.bandit.exact.ranges import successes_range
from twotarget.bandit.exact.routes import Exact
from twotarget.bandit.reservoirs.atoms import Discrete
from twotarget.bandit.reservoirs.counts import Counts
from twotarget.bandit.reservoirs.mixture import most_likely
from twotarget.bandit.reservoirs.records import Records
from twotarget.bandit.stopping.search import tune
from twotarget.catalogue import Columns, read_items

HORIZON = 10**5
CATALOGUES = 20
HALVES = 8


def atoms(law):
    """400 quantiles, which reach one in a million at each end."""
    edges = stats.logistic.cdf(np.linspace(-14, 14, 401))
    return Discrete(law.ppf((edges[:-1] + edges[1:]) / 2), np.diff(edges))


TWO_RATES = Discrete(np.array([0.01, 0.05]), np.array([0.9, 0.1]))
THREE_RATES = Discrete(np.array([0.1, 0.2, 0.3]), np.array([0.7, 0.27, 0.03]))
BETA = atoms(stats.beta(2, 98))

# The name, the law, the number of items, and their trials, where None is ⌈e^N(5, 2²)⌉.
LAWS = [
    ("90% at 0.01, 10% at 0.05", TWO_RATES, 1000, 50),
    ("90% at 0.01, 10% at 0.05", TWO_RATES, 1000, 5000),
    ("90% at 0.01, 10% at 0.05", TWO_RATES, 1000, None),
    ("Beta(2, 98)", BETA, 1000, 50),
    ("Beta(2, 98)", BETA, 1000, 5000),
    ("0.02·e^N(0, 0.6²)", atoms(stats.lognorm(0.6, scale=0.02)), 1000, None),
    # These played no part in choosing the estimator's constants.
    ("N(0.25, 0.025²)", atoms(stats.norm(0.25, 0.025)), 3000, None),
    ("70% at 0.1, 27% at 0.2, 3% at 0.3", THREE_RATES, 500, 200),
    ("Triangular on [0, 0.1], peak at 0.02", atoms(stats.triang(0.2, scale=0.1)), 200, 1000),
    ("Weibull(1.2), scale 0.004", atoms(stats.weibull_min(1.2, scale=0.004)), 5000, None),
]


def successes(schedule, reservoir):
    return HORIZON * reservoir.top - Exact(schedule, reservoir, HORIZON).values()[0]


def trial(rng, law, items, trials):
    """What one catalogue promises, its range, and what its schedule truly earns."""
    trials = np.full(items, trials) if trials else np.ceil(rng.lognormal(5, 2, items)).astype(int)
    wins = rng.binomial(trials, rng.choice(law.means, items, p=law.weights))
    fit = Counts(wins.astype(float), trials.astype(float))
    schedule = tune(fit, HORIZON)
    low, high = successes_range(schedule, fit, HORIZON)
    return successes(schedule, fit), low, high, successes(schedule, law)


def known_laws():
    print("| True law | Items | Trials | Promised/true | Least | Greatest ", end="")
    print("| Earned | In range | High/low |\n" + "|---" * 9 + "|")
    for seed, (name, law, items, trials) in enumerate(LAWS):
        rng = np.random.default_rng(seed)
        runs = [trial(rng, law, items, trials) for _ in range(CATALOGUES)]
        promised, low, high, true = np.transpose(runs)
        ratio, best = promised / true, successes(tune(law, HORIZON), law)
        cells = [
            f"{name} | {items:,} | {f'{trials:,}' if trials else 'uneven'}",
            f"{np.median(ratio):.2f} | {ratio.min():.2f} | {ratio.max():.2f}",
            f"{true.mean() / best:.2f}",
            f"{((low <= true) & (true <= high)).sum()} of {CATALOGUES}",
            f"{np.median(high / low):.2f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def likeliest(wins, trials):
    records = Records.of(wins, trials)
    rates = records.rates()
    even = np.full(len(rates), 1 / len(rates))
    return Discrete(rates, most_likely(records.likelihoods(rates), records.items, even))


def random_halves(path):
    """The other half's true rates are unknown, so it pays by three estimates of them."""
    items = read_items(path, Columns())
    wins, trials = items.successes[items.trials > 0], items.trials[items.trials > 0]
    rng = np.random.default_rng(0)
    print("| Promised | Range | Paid: cautious fit | Paid: likeliest law | Paid: raw rates |")
    print("|---|---|---|---|---|")
    for _ in range(HALVES):
        ours, other = np.array_split(rng.permutation(len(wins)), 2)
        fit = Counts(wins[ours], trials[ours])
        schedule = tune(fit, HORIZON)
        low, high = successes_range(schedule, fit, HORIZON)
        raw = Discrete(wins[other] / trials[other], np.ones(len(other)))
        judges = fit, Counts(wins[other], trials[other]), likeliest(wins[other], trials[other]), raw
        promised, *paid = (f"{successes(schedule, judge):,.0f}" for judge in judges)
        print(f"| {promised} | {low:,.0f} to {high:,.0f} | {' | '.join(paid)} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        random_halves(Path(sys.argv[1]))
    else:
        known_laws()
