"""Expectations over the next stage: where does each node of this stage lead?

That depends on the node's own posterior mean, which is not yet known, since the work goes
backwards. But posterior means are a martingale, so each step finds it from the next stage's gaps.

- One pull leads to two nodes, which is exact.
- Many pulls lead to three nodes, with the right mean and variance.
  A `precise` step takes five, and matches two more moments.
- Where one outcome is rare, and can be conclusive, its count is given its exact law.

A stage's values are an array with a column for each node, and the rows below.
"""

from typing import NamedTuple

from twotarget.arrays import Floats
from twotarget.compiled import inlined

GAP, ADVANTAGE, SAVED = range(3)
"""The posterior mean of the gap, and the two values that `backward` defines."""

ROWS = 3

# The limits of `_is_smooth`, chosen by trial.
MAX_RATE_ERROR, PRECISE_RATE_ERROR = 1e-3, 1e-5
MAX_BEND, MAX_EDGE_JUMP = 0.03, 0.1

NEGLIGIBLE = 1e-20
"""A chance so small that no horizon holds enough arms to meet it."""

TINY = 1e-300
"""Keeps a divisor from being 0."""


class Stage(NamedTuple):
    """One stage of a `Grid`. It holds no arrays, which a kernel would pay to pass around."""

    time: float
    lowest: float
    spacing: float
    size: int
    lowest_gap: float
    highest_gap: float
    top: float


class Span(NamedTuple):
    """The nodes from `first` to `last` stay on the grid. The others have no expectation."""

    first: int
    last: int


class Move(NamedTuple):
    """Where a node leads, in units of the next stage's spacing."""

    nearest: int
    """The node nearest to its mean."""

    offset: float
    """The mean, less that node."""

    variance: float

    chance: float
    """The arm's posterior mean."""

    doubt: float
    """The share by which not knowing θ adds to a binomial's variance."""


@inlined
def expect(now: Stage, then: Stage, precise: bool, values: Floats, later: Floats) -> Span:
    """Fill `values` with the expectations of `later`, which are the next stage's values."""
    if then.time == now.time + 1:
        return _one_pull(now, then, values, later)
    smooth = _is_smooth(now, then, PRECISE_RATE_ERROR if precise else MAX_RATE_ERROR, later)
    if _are_whole(now, then) and not smooth:
        return _rare_outcomes(now, then, values, later)
    return _match_moments(now, then, smooth, smooth and precise, values, later)


@inlined
def _one_pull(now: Stage, then: Stage, values: Floats, later: Floats) -> Span:
    """Let q be the chance of failing next. It is q_won + q·(q_failed − q_won), which gives q."""
    shift, least_failure = int(now.lowest - then.lowest), 1 - now.top
    first, last = max(-shift, 0), min(now.size - 1, then.size - 2 - shift)
    for j in range(first, last + 1):
        failed, won = j + shift, j + shift + 1
        rise = later[GAP, failed] - later[GAP, won]
        failure = min((later[GAP, won] + least_failure) / max(1 - rise, TINY), 1.0)
        if j == 0 or j == now.size - 1:  # Where all arms are perfect or useless, that is 0/0.
            failure = least_failure + (now.lowest_gap if j == 0 else now.highest_gap)
        for row in range(ROWS):
            values[row, j] = later[row, won] + failure * (later[row, failed] - later[row, won])
    return Span(first, last)


@inlined
def _match_moments(
    now: Stage, then: Stage, smooth: bool, five_points: bool, values: Floats, later: Floats
) -> Span:
    """A trinomial step: the nearest node and its neighbours get the move's mean and variance."""
    first, last = now.size, -1
    for j in range(now.size):
        move = (
            _move_by_parabola(now, then, j, later)
            if smooth
            else _move_by_share(now, then, j, later)
        )
        if abs(move.offset) <= 1 + 1e-6:  # Rounding must not push a node off the grid's very end.
            first, last = min(first, j), j
        mean = min(max(move.offset, -1.0), 1.0)
        square = min(max(move.variance + mean * mean, abs(mean)), 1.0)
        node, down, up = move.nearest, (square - mean) / 2, (square + mean) / 2
        for row in range(ROWS):
            values[row, j] = (
                down * later[row, node - 1]
                + (1 - square) * later[row, node]
                + up * later[row, node + 1]
            )
        has_five = five_points and abs(mean) < 1 and 2 <= node < then.size - 2
        if has_five and later[ADVANTAGE, node + 2] > 0:  # Else it is dropped wherever it goes.
            # The next two terms of Taylor's series, with differences for derivatives.
            third, fourth = _missing_moments(move, square, 1 / then.spacing)
            odd, even = third * (1 / 12), fourth * (1 / 24)
            for row in range(ROWS):
                values[row, j] += (
                    (even - odd) * later[row, node - 2]
                    + (2 * odd - 4 * even) * later[row, node - 1]
                    + 6 * even * later[row, node]
                    - (2 * odd + 4 * even) * later[row, node + 1]
                    + (even + odd) * later[row, node + 2]
                )
    return Span(first, last)


@inlined
def _missing_moments(move: Move, square: float, unit: float) -> tuple[float, float]:
    """What three points leave out of the third and fourth moments about the nearest node.

    They matter where good arms are rare. An arm's worth then grows exponentially with its
    successes, and so rests on the far tail of a sum of very many steps.
    """
    offset, variance, mean, doubt = move.offset, move.variance, move.chance, move.doubt
    # The cumulants of a beta-binomial, to first order in the doubt.
    noise = mean * (1 - mean)
    skew = variance * unit * (1 - 2 * mean) * (1 + 2 * doubt)
    excess = variance * unit * unit * (1 - 6 * noise + doubt * (6 - 30 * noise))
    third = skew + offset * (3 * variance + offset * offset)
    fourth = (
        excess
        + 3 * variance * variance
        + offset * (4 * skew + offset * (6 * variance + offset * offset))
    )
    return third - offset, fourth - square


@inlined
def _move_by_parabola(now: Stage, then: Stage, j: int, later: Floats) -> Move:
    """Node j's move depends on its gap, and its gap is the mean of those that it moves to.

    So guess where it goes, fit a parabola to the gaps there, and solve for a move that agrees.
    """
    pulls, unit = then.time - now.time, 1 / then.spacing
    drift = pulls * unit  # An arm with gap g ends drift·g nodes short of one with no gap.
    best = (now.lowest - then.lowest + pulls * now.top) * unit + j * (now.spacing * unit)
    guess = min(max(int(best - drift * later[GAP, then.size // 2]), 0), then.size - 1)
    place = best - drift * later[GAP, guess]
    if _are_whole(now, then):  # Successes can neither be undone, nor outnumber the pulls.
        no_success = now.lowest - then.lowest + j
        place = min(max(place, no_success + 1), no_success + pulls - 1)
    nearest = _inner_node(then, place)

    centre = later[GAP, nearest]
    fall, curve = _parabola(later, nearest)
    # Going further means a smaller gap, and so going further still: a geometric series.
    feedback = min(drift * fall, 0.5)
    offset = (best - nearest - drift * centre) * (1 + feedback + feedback * feedback)
    gap = centre + offset * (offset * curve - fall)
    # A binomial's variance, and then what the doubt about θ adds, as in a beta-binomial.
    mean, doubt = now.top - gap, feedback - unit * fall
    variance = drift * unit * mean * (1 - now.top + gap) * (1 + doubt)
    return Move(nearest, best - nearest - drift * (gap + variance * curve), variance, mean, doubt)


@inlined
def _move_by_share(now: Stage, then: Stage, j: int, later: Floats) -> Move:
    """Cruder, but safe at a jump: take the gap of a later arm with the same share of successes."""
    pulls, unit = then.time - now.time, 1 / then.spacing
    successes = now.lowest + j * now.spacing
    if j == 0 or j == now.size - 1:
        gap = now.lowest_gap if j == 0 else now.highest_gap
    else:
        alike = (successes * then.time / now.time - then.lowest) * unit
        alike = min(max(alike, 0.0), then.size - 1.0)
        below = min(int(alike), then.size - 2)
        gap = later[GAP, below] + (alike - below) * (later[GAP, below + 1] - later[GAP, below])
    mean = now.top - gap
    place = (successes - then.lowest + pulls * mean) * unit
    nearest = _inner_node(then, place)
    return Move(nearest, place - nearest, pulls * unit * unit * mean * (1 - mean), mean, 0.0)


@inlined
def _rare_outcomes(now: Stage, then: Stage, values: Floats, later: Floats) -> Span:
    """The exact law of R, the number of times that the rarer outcome comes up in the stage.

    Let p(r) be the chance of that outcome next, at the node to which r of them lead. The order of
    an arm's results does not matter, and so

        P(R = r + 1) / P(R = r) = (pulls − r)/(r + 1) · p(r)/(1 − p(r + 1)).
    """
    pulls, direction = then.time - now.time, _rare_direction(now)
    # With no rare outcome, node j leads to node j + shift.
    shift = int(now.lowest - then.lowest + (pulls if direction < 0 else 0))
    # A node stays on the grid if it has room there for at least one.
    first = max(int(direction < 0) - shift, 0)
    last = min(now.size, then.size - int(direction > 0) - shift) - 1
    for j in range(first, last + 1):
        # `values` holds the mean given R ≤ count, and `share` is P(R = count | R ≤ count).
        node, count, share = j + shift, 0, 1.0
        for row in range(ROWS):
            values[row, j] = later[row, node]
        while share > NEGLIGIBLE and 0 <= node + direction < then.size:
            rare = _chance(now, later[GAP, node], direction)
            common = _chance(now, later[GAP, node + direction], -direction)
            odds = share * (pulls - count) / (count + 1) * rare
            node, count, share = node + direction, count + 1, odds / max(odds + common, TINY)
            for row in range(ROWS):
                values[row, j] += share * (later[row, node] - values[row, j])
    return Span(first, last)


@inlined
def _is_smooth(now: Stage, then: Stage, rate_error: float, later: Floats) -> bool:
    """Whether gaps change so gently from node to node that a parabola can follow them.

    Between the atoms of a reservoir they can jump: a single failure rules out a perfect arm.
    """
    whole, direction = _are_whole(now, then), _rare_direction(now)
    drift, jumps = (then.time - now.time) / then.spacing, 0
    for j in range(1, then.size - 1):
        fall, curve = _parabola(later, j)
        bend = drift * abs(curve)  # By so many nodes the parabola can put an arm off its course.
        if whole:  # Here the chance of the rare outcome must be right however small it is.
            rare = _chance(now, later[GAP, j - direction], direction)
            jumps += bend * abs(fall) > rate_error * rare
        else:
            jumps += bend > MAX_BEND
    # A jump that is just leaving the grid shows only at its ends.
    at_ends = max(abs(now.lowest_gap - then.lowest_gap), abs(now.highest_gap - then.highest_gap))
    return jumps == 0 and drift * at_ends <= MAX_EDGE_JUMP


@inlined
def _parabola(later: Floats, node: int) -> tuple[float, float]:
    """x nodes above this one, the gap is about its own, less `fall`·x, plus `curve`·x²."""
    below, above = later[GAP, node - 1], later[GAP, node + 1]
    return (below - above) / 2, (below + above) / 2 - later[GAP, node]


@inlined
def _inner_node(stage: Stage, place: float) -> int:
    """The nearest node that has a neighbour on each side."""
    return min(max(int(place + 0.5), 1), stage.size - 2)


@inlined
def _are_whole(now: Stage, then: Stage) -> bool:
    """Whether both stages have a node for every count. Long stages do if an outcome is rare."""
    return now.spacing == 1 and then.spacing == 1


@inlined
def _rare_direction(stage: Stage) -> int:
    """1 if successes are the rarer outcome at the middle of the stage's nodes, and −1 if not."""
    return 1 if 2 * stage.lowest + stage.size - 1 < stage.time else -1


@inlined
def _chance(stage: Stage, gap: float, direction: int) -> float:
    """That of a success next if the direction is 1, and that of a failure if it is −1."""
    return max(stage.top - gap if direction > 0 else 1 - stage.top + gap, 0.0)
