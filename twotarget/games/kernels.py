"""The two policies, round by round.

Every array's last axis is the run, and every innermost loop is over runs, so that a round's
arithmetic is done for many runs at once in vector instructions. `scratch` is room for one
number a run.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from twotarget.arrays import Floats, Ints
from twotarget.compiled import compiled, inlined
from twotarget.compiled.elementary import exp
from twotarget.games.opponents import Opponent
from twotarget.games.policies import Watch, Weights

LEAST_POWER = -100.0
"""A weight is at least e to this power, so that the chain of local games never falls apart."""


class Round(NamedTuple):
    """By run. They are unsigned, which spares the compiler a check for negative subscripts."""

    actions: NDArray[np.uint64]
    outcomes: NDArray[np.uint64]


@inlined
def _softmin(scores: Floats, rate: float, out: Floats, scratch: Floats) -> None:
    """Chances in proportion to e^(−rate·score)."""
    runs = range(len(scratch))
    for r in runs:
        scratch[r] = scores[0, r]
    for a in range(1, len(scores)):
        for r in runs:
            scratch[r] = min(scratch[r], scores[a, r])
    for a in range(len(scores)):
        for r in runs:
            out[a, r] = exp(max(rate * (scratch[r] - scores[a, r]), LEAST_POWER))
    _normalise(out, len(scores), scratch)


@inlined
def _normalise(weights: Floats, rows: int, scratch: Floats) -> None:
    runs = range(len(scratch))
    for r in runs:
        scratch[r] = weights[0, r]
    for a in range(1, rows):
        for r in runs:
            scratch[r] += weights[a, r]
    for a in range(rows):
        for r in runs:
            weights[a, r] /= scratch[r]


@inlined
def stationary(moves: Floats, p: Floats, scratch: Floats) -> None:
    """p = pQ by Grassmann–Taksar–Heyman elimination, which never subtracts. Overwrites Q."""
    runs, states = range(len(scratch)), len(moves)
    for last in range(states - 1, 0, -1):
        for r in runs:
            scratch[r] = 1e-280
        for j in range(last):
            for r in runs:
                scratch[r] += moves[last, j, r]
        for i in range(last):
            for r in runs:
                moves[i, last, r] /= scratch[r]
            for j in range(last):
                for r in runs:
                    moves[i, j, r] += moves[i, last, r] * moves[last, j, r]
    for j in range(states):
        for r in runs:
            p[j, r] = j == 0
        for i in range(j):
            for r in runs:
                p[j, r] += p[i, r] * moves[i, j, r]
        if j:  # At every step, or a long chain of unlikely moves overflows.
            _normalise(p, j + 1, scratch)


@inlined
def redistribute(p: Floats, parents: Ints, alphas: Floats, q: Floats) -> None:
    """Move some of each pair of neighbours' chance to the actions between them, at equal loss.

    Of K actions, one with ℓ = α·ℓ_a + (1 − α)·ℓ_b gets ρ = min(p_a/α, p_b/(1 − α))/(2K), of which
    a gives α·ρ and b the rest.
    """
    runs = range(q.shape[1])
    for a in range(len(p)):
        for r in runs:
            q[a, r] = p[a, r]
    for e in range(len(alphas)):
        a, b, alpha = parents[e, 0], parents[e, 1], alphas[e]
        per_a, per_b = 1 / max(alpha, 1e-300), 1 / max(1 - alpha, 1e-300)
        for r in runs:
            # An end that gives nothing sets no limit, even if its own chance is 0.
            most = min(p[a, r] * per_a + (alpha == 0), p[b, r] * per_b + (alpha == 1))
            moved = most / (2 * len(q))
            q[len(p) + e, r] = moved
            q[a, r] -= alpha * moved
            q[b, r] -= (1 - alpha) * moved


@inlined
def _choose(rng: Generator, chances: Floats, chosen: NDArray[np.uint64], scratch: Floats) -> None:
    runs = range(len(scratch))
    for r in runs:
        scratch[r], chosen[r] = rng.random(), 0
    for c in range(len(chances) - 1):
        for r in runs:
            scratch[r] -= chances[c, r]
            chosen[r] += scratch[r] >= 0


@inlined
def _play_round(
    rng: Generator, t: int, chances: Floats, opponent: Opponent, played: Round, scratch: Floats
) -> None:
    _choose(rng, chances, played.actions, scratch)
    if len(opponent.sequence):
        played.outcomes[:] = opponent.sequence[t]
    else:
        _choose(rng, opponent.probabilities, played.outcomes, scratch)


@compiled
def neighbourhood_watch(
    rng: Generator, watch: Watch, opponent: Opponent, horizon: int, tally: Ints
) -> None:
    """Count each run's rounds by action and outcome. Scores are held in units of V.

    NeighbourhoodWatch2 (Lattimore and Szepesvári). With A_t the action played, Φ_t its symbol, K
    the number of kept actions and N_aj the actions between neighbours a and j, each round has

        Q_ja ∝ exp(−η·S_ja), over j and its neighbours a, with S_jj = 0
        p = pQ
        P = (1 − γ)·redistribute(p) + γ/K, from which A_t is drawn
        S_ja += p_j·v_aj(A_t, Φ_t)/P(A_t) − η·V²·Σ p_j²/P(b), summed over b in N_aj
    """
    size = tally.shape[-1]
    pareto, kept, runs = watch.pareto, len(watch.actions), range(size)
    scores = np.full((pareto, pareto, size), np.inf)
    for j in range(pareto):
        scores[j, j] = 0
    for j, a in watch.edges:
        scores[j, a] = 0
    moves, p = np.empty((pareto, pareto, size)), np.empty((pareto, size))
    chances, inverse = np.empty((kept, size)), np.empty((kept, size))
    played, scratch = Round(np.empty(size, np.uint64), np.empty(size, np.uint64)), np.empty(size)
    for t in range(horizon):
        for j in range(pareto):
            _softmin(scores[j], watch.rate, moves[j], scratch)
            for a in range(pareto):
                if scores[j, a, 0] == np.inf:
                    moves[j, a] = 0
        stationary(moves, p, scratch)
        redistribute(p, watch.parents, watch.alphas, chances)
        for c in range(kept):
            for r in runs:
                chances[c, r] = (1 - watch.gamma) * chances[c, r] + watch.gamma / kept
                inverse[c, r] = 1 / chances[c, r]
        _play_round(rng, t, chances, opponent, played, scratch)
        for r in runs:
            tally[played.actions[r], played.outcomes[r], r] += 1
        for edge in range(len(watch.edges)):
            j, a = watch.edges[edge, 0], watch.edges[edge, 1]
            for r in runs:
                action = played.actions[r]
                scratch[r] = watch.estimators[edge, action, played.outcomes[r]] * inverse[action, r]
            for b in range(kept):
                if watch.between[edge, b]:
                    for r in runs:
                        scratch[r] -= watch.rate * p[j, r] * inverse[b, r]
            for r in runs:
                scores[j, a, r] += p[j, r] * scratch[r]


@compiled
def exponential_weights(
    rng: Generator, weights: Weights, opponent: Opponent, horizon: int, tally: Ints
) -> None:
    """Count each run's rounds by action and outcome. Scores are held in units of W.

    With k actions, and h_a the estimator of a's loss less that of the first, each round has

        q_a ∝ exp(−η·S_a) over the Pareto optimal actions, and 0 for the others
        P = (1 − γ)·q + γ/k, from which A_t is drawn
        S_a += h_a(A_t, Φ_t)/P(A_t)
    """
    size = tally.shape[-1]
    pareto, actions, runs = len(weights.estimators), len(weights.actions), range(size)
    scores, chances = np.zeros((pareto, size)), np.full((actions, size), weights.gamma / actions)
    played, scratch = Round(np.empty(size, np.uint64), np.empty(size, np.uint64)), np.empty(size)
    for t in range(horizon):
        _softmin(scores, weights.rate, chances, scratch)
        for a in range(pareto):
            for r in runs:
                chances[a, r] = (1 - weights.gamma) * chances[a, r] + weights.gamma / actions
        _play_round(rng, t, chances, opponent, played, scratch)
        for r in runs:
            tally[played.actions[r], played.outcomes[r], r] += 1
            scratch[r] = 1 / chances[played.actions[r], r]
        for a in range(1, pareto):  # The first is the reference, whose score stays 0.
            for r in runs:
                scores[a, r] += (
                    weights.estimators[a, played.actions[r], played.outcomes[r]] * scratch[r]
                )
