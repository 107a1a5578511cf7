"""When to drop an arm: optimal stopping, backwards through the arm's pulls.

Keeping an arm from some stage on costs `left` times its gap, and dropping it costs `drop`. Its
advantage over a drop is then

    A = max(0,  Δdrop − gap·Δleft + E[A at the next stage]).

A stage's nodes are evenly spaced counts of successes. One pull leads to two of the next stage's
nodes, which is exact. Many pulls lead to three, with the right mean and variance. Posterior means
are a martingale, so the reservoir is asked only about the edges and an occasional row.
"""

import math
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.compiled import compiled, inlined


class Grid(NamedTuple):
    """By stage: the arm's pulls, and where its nodes lie."""

    times: Floats
    lowest: Floats
    spacing: Floats
    sizes: Ints
    edge_gaps: Floats
    """The expected gap at the lowest node and at the highest."""

    rows: Ints
    row_gaps: Floats
    """Some stages, the last among them, and the expected gap at each of their nodes in turn."""

    top: float


GAP, GAIN, SLOPE = range(3)
"""What is known of a node: its expected gap, its A, and the part of that which is due to `drop`."""

MAX_RATE_ERROR, MAX_BEND, MAX_EDGE_JUMP = 1e-3, 0.03, 0.1
"""The limits of `_is_smooth`, chosen by trial. No Beta reservoir comes near the first two."""

NEGLIGIBLE = 1e-20
"""A chance so small that no horizon holds enough arms to meet it."""


@compiled
def sweep(
    grid: Grid, left: Floats, drop: Floats, carry: Floats, foresight: float
) -> tuple[float, float, Floats]:
    """A new arm's A and its slope, and by stage the successes below which an arm is dropped.

    `carry` converts the next stage's costs to this one's units. `foresight` is the share of a
    stage, past its first pull, that the arm need not pay for if the stage goes badly.
    """
    stages, width = len(grid.times), 0
    for size in grid.sizes:
        width = max(width, size)
    here, later = np.zeros((3, width + 1)), np.zeros((3, width + 1))
    boundary, row, unread = np.zeros(stages), len(grid.rows) - 1, len(grid.row_gaps)
    for k in range(stages - 1, -1, -1):
        size, first, last, weight, earned = grid.sizes[k], 0, -1, 0.0, 0.0
        if k < stages - 1:
            pulls = grid.times[k + 1] - grid.times[k]
            weight, earned = left[k] - carry[k] * left[k + 1], drop[k] - carry[k] * drop[k + 1]
            unpaid = foresight * (pulls - 1) / pulls
            _charge(later, grid.sizes[k + 1], carry[k], unpaid * weight, unpaid * earned)
            if pulls == 1:
                first, last = _one_pull(grid, k, here, later)
            else:
                smooth = _is_smooth(grid, k, pulls, later[GAP])
                if smooth or not _is_whole(grid, k):
                    first, last = _many_pulls(grid, k, pulls, smooth, here, later)
                else:
                    first, last = _rare_outcomes(grid, k, pulls, here, later)
            _fill_edges(here[GAP], size, first, last, grid.edge_gaps[0, k], grid.edge_gaps[1, k])
            weight, earned = (1 - unpaid) * weight, (1 - unpaid) * earned
        if row >= 0 and grid.rows[row] == k:
            row, unread = row - 1, unread - size
            for j in range(size):
                here[GAP, j] = grid.row_gaps[unread + j]
        for j in range(size):
            if first <= j <= last:
                here[GAIN, j] += earned - weight * here[GAP, j]
                here[SLOPE, j] += earned
            else:  # It is about to leave the grid, and is judged for good.
                here[GAIN, j], here[SLOPE, j] = drop[k] - left[k] * here[GAP, j], drop[k]
                if j and here[GAIN, j] < here[GAIN, j - 1]:  # More successes never do harm.
                    here[GAIN, j], here[SLOPE, j] = here[GAIN, j - 1], here[SLOPE, j - 1]
        boundary[k] = grid.lowest[k] + grid.spacing[k] * _crossing(here[GAIN], size)
        here, later = later, here
    return later[GAIN, 0], later[SLOPE, 0], boundary


@inlined
def _charge(nodes: Floats, size: int, carry: float, weight: float, earned: float) -> None:
    """Drop the nodes that are not worth keeping, and then those not worth their way there."""
    for j in range(size):
        kept = carry if nodes[GAIN, j] >= 0 else 0.0
        gain = kept * nodes[GAIN, j] + earned - weight * nodes[GAP, j]
        nodes[SLOPE, j] = kept * nodes[SLOPE, j] + earned if gain >= 0 else 0.0
        nodes[GAIN, j] = max(gain, 0.0)


@inlined
def _one_pull(grid: Grid, k: int, here: Floats, later: Floats) -> tuple[int, int]:
    """Expectations over the next stage, for the nodes from `first` to `last`, which stay on it."""
    first = int(grid.lowest[k + 1] - grid.lowest[k])
    shift, floor = -first, 1 - grid.top
    first, last = max(first, 0), min(grid.sizes[k] - 1, grid.sizes[k + 1] - 2 - shift)
    for j in range(first, last + 1):
        failed, won = j + shift, j + shift + 1
        rise = later[GAP, failed] - later[GAP, won]
        chance = min((later[GAP, won] + floor) / max(1 - rise, 1e-300), 1.0)
        if j == 0 or j == grid.sizes[k] - 1:  # Where all arms are perfect or useless, that is 0/0.
            chance = floor + grid.edge_gaps[min(j, 1), k]
        for row in range(3):
            here[row, j] = later[row, won] + chance * (later[row, failed] - later[row, won])
    return first, last


@inlined
def _many_pulls(
    grid: Grid, k: int, pulls: float, smooth: bool, here: Floats, later: Floats
) -> tuple[int, int]:
    """As `_one_pull`. Places are counted in the next stage's spacing, from its lowest node."""
    first, last = grid.sizes[k], -1
    for j in range(grid.sizes[k]):
        if smooth:
            middle, offset, spread = _move_by_parabola(grid, k, j, pulls, later[GAP])
        else:
            middle, offset, spread = _move_by_rate(grid, k, j, pulls, later[GAP])
        if abs(offset) <= 1 + 1e-6:
            first, last = min(first, j), j
        offset = min(max(offset, -1.0), 1.0)
        square = min(max(spread + offset * offset, abs(offset)), 1.0)
        down, up = (square - offset) / 2, (square + offset) / 2
        for row in range(3):
            here[row, j] = (
                down * later[row, middle - 1]
                + (1 - square) * later[row, middle]
                + up * later[row, middle + 1]
            )
    return first, last


@inlined
def _move_by_parabola(
    grid: Grid, k: int, j: int, pulls: float, gaps: Floats
) -> tuple[int, float, float]:
    """The later node nearest to where node j is headed, the mean's offset, and the variance.

    Where the node is headed depends on its gap, which is that of where it is headed.
    """
    size, unit = grid.sizes[k + 1], 1 / grid.spacing[k + 1]
    origin = (grid.lowest[k] - grid.lowest[k + 1] + pulls * grid.top) * unit
    step, drift, floor = grid.spacing[k] * unit, pulls * unit, 1 - grid.top
    perfect = origin + j * step
    aim = perfect - drift * gaps[min(max(int(perfect - drift * gaps[size // 2]), 0), size - 1)]
    if unit == step == 1:  # Whole successes can neither be undone, nor outnumber the pulls.
        stays = grid.lowest[k] - grid.lowest[k + 1] + j
        aim = min(max(aim, stays + 1), stays + pulls - 1)
    middle = min(max(int(aim + 0.5), 1), size - 2)
    below, centre, above = gaps[middle - 1], gaps[middle], gaps[middle + 1]
    slope, curve = (below - above) / 2, (below + above) / 2 - centre
    feedback = min(drift * slope, 0.5)
    offset = (perfect - middle - drift * centre) * (1 + feedback + feedback * feedback)
    gap = centre + offset * (offset * curve - slope)
    spread = drift * unit * (grid.top - gap) * (floor + gap) * (1 + feedback - unit * slope)
    return middle, perfect - middle - drift * (gap + spread * curve), spread


@inlined
def _move_by_rate(
    grid: Grid, k: int, j: int, pulls: float, gaps: Floats
) -> tuple[int, float, float]:
    """The same, with the gap of a later arm that has the same share of successes."""
    size, unit = grid.sizes[k + 1], 1 / grid.spacing[k + 1]
    successes = grid.lowest[k] + j * grid.spacing[k]
    if j == 0 or j == grid.sizes[k] - 1:
        gap = grid.edge_gaps[min(j, 1), k]
    else:
        place = (successes * grid.times[k + 1] / grid.times[k] - grid.lowest[k + 1]) * unit
        place = min(max(place, 0.0), size - 1.0)
        below = min(int(place), size - 2)
        gap = gaps[below] + (place - below) * (gaps[below + 1] - gaps[below])
    mean = grid.top - gap
    aim = (successes - grid.lowest[k + 1] + pulls * mean) * unit
    middle = min(max(int(aim + 0.5), 1), size - 2)
    return middle, aim - middle, pulls * unit * unit * mean * (1 - mean)


@inlined
def _rare_outcomes(
    grid: Grid, k: int, pulls: float, here: Floats, later: Floats
) -> tuple[int, int]:
    """As `_one_pull`, by the exact law of the number R of rare outcomes in the stage.

    Let p(r) be the chance of a rare outcome next, at the node to which r of them lead. The order of
    an arm's results does not matter, and so

        P(R = r + 1) / P(R = r) = (pulls − r)/(r + 1) · p(r)/(1 − p(r + 1)).
    """
    size, direction = grid.sizes[k + 1], _rare_direction(grid, k)
    # With no rare outcome, node j leads to node j + shift.
    shift = int(grid.lowest[k] - grid.lowest[k + 1] + (pulls if direction < 0 else 0))
    first, last = max(-shift, 0), min(grid.sizes[k], size - shift) - 1
    for j in range(first, last + 1):
        node, count, share = j + shift, 0, 1.0  # `share` is P(R = count | R ≤ count).
        for row in range(3):
            here[row, j] = later[row, node]
        while share > NEGLIGIBLE and 0 <= node + direction < size:
            rare = _chance(grid, later[GAP, node], direction)
            common = _chance(grid, later[GAP, node + direction], -direction)
            odds = share * (pulls - count) / (count + 1) * rare
            node, count, share = node + direction, count + 1, odds / max(odds + common, 1e-300)
            for row in range(3):
                here[row, j] += share * (later[row, node] - here[row, j])
    return first, last


@inlined
def _is_smooth(grid: Grid, k: int, pulls: float, gaps: Floats) -> bool:
    """Whether gaps change so gently from node to node that a parabola can follow them.

    Between atoms they can jump: a single failure rules out a perfect arm.
    """
    whole, direction = _is_whole(grid, k), _rare_direction(grid, k)
    drift, jumps = pulls / grid.spacing[k + 1], 0
    for j in range(1, grid.sizes[k + 1] - 1):
        slope, curve = (gaps[j - 1] - gaps[j + 1]) / 2, (gaps[j - 1] + gaps[j + 1]) / 2 - gaps[j]
        bend = drift * abs(curve)  # How many nodes the parabola can put an arm off its course.
        if whole:  # Here the chance of a rare outcome must be right however small it is.
            rare = _chance(grid, gaps[j - direction], direction)
            jumps += bend * abs(slope) > MAX_RATE_ERROR * rare
        else:
            jumps += bend > MAX_BEND
    for edge in range(2):  # A jump that has just left the grid shows only here.
        jumps += drift * abs(grid.edge_gaps[edge, k] - grid.edge_gaps[edge, k + 1]) > MAX_EDGE_JUMP
    return jumps == 0


@inlined
def _is_whole(grid: Grid, k: int) -> bool:
    """Whether this stage and the next have a node for each count, as where one outcome is rare."""
    return bool(grid.spacing[k] == 1 and grid.spacing[k + 1] == 1)


@inlined
def _rare_direction(grid: Grid, k: int) -> int:
    """1 if successes are the rarer outcome at the middle of this stage's nodes, and −1 if not."""
    return 1 if 2 * grid.lowest[k] + grid.sizes[k] - 1 < grid.times[k] else -1


@inlined
def _chance(grid: Grid, gap: float, direction: int) -> float:
    """That of a success next if the direction is 1, and that of a failure if it is −1."""
    return max(grid.top - gap if direction > 0 else 1 - grid.top + gap, 0.0)


@inlined
def _fill_edges(gaps: Floats, size: int, first: int, last: int, low: float, high: float) -> None:
    """The edges' gaps are known. Nodes that leave the grid lie between them and the others."""
    gaps[0], gaps[size - 1] = low, high
    if first > last:
        first, last = 0, 0
    for j in range(1, first):
        gaps[j] = low + (gaps[first] - low) * j / first
    for j in range(last + 1, size - 1):
        gaps[j] = high + (gaps[last] - high) * (size - 1 - j) / (size - 1 - last)


@inlined
def _crossing(gains: Floats, size: int) -> float:
    """Where A rises through 0, between two nodes or beyond the grid."""
    j = 0
    while j < size - 2 and gains[j + 1] < 0:
        j += 1
    if size < 2:  # A new arm has no successes, so this is negative just if it is worth a pull.
        return -gains[0]
    if gains[j + 1] <= gains[j]:
        return -np.inf if gains[j] >= 0 else np.inf
    rise = gains[j + 1] - gains[j]
    if j and gains[j] < 0 <= gains[j + 1] and 0 < gains[j] - gains[j - 1] < 0.99 * rise:
        growth = rise / (gains[j] - gains[j - 1])  # A is convex, so follow an exponential.
        return j + math.log1p(-gains[j] / rise * (growth - 1)) / math.log(growth)
    return j - gains[j] / rise
