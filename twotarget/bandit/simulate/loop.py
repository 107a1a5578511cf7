"""The loop that plays every compiled rule. It owns the world: arms, results, batches and totals.

At each step the player chooses an arm. The loop pulls it, for as long as the player is sure to keep
it, and then shows the player whatever results have become known.
"""

from collections.abc import Sequence
from typing import NamedTuple

from numpy.random import Generator

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs.base import Urn
from twotarget.bandit.rules.player import NEVER, REPLACEMENT, Counts, Learner, Limit, Now, Player
from twotarget.bandit.simulate.run import Arms, Log, Run, record
from twotarget.bandit.simulate.sampling import LONGEST_OPEN_JUMP, failures_by, jump, new_arm
from twotarget.bandit.simulate.streams import Streams, begin_stream
from twotarget.compiled import compiled_in_place, inlined


class Setting(NamedTuple):
    """What all the runs of a block have in common."""

    urn: Urn | None
    """Where new arms come from. With None, they were all drawn before the run."""

    batch: int
    delayed: bool
    """Whether results are held back until the batch ends."""

    end: int
    """Where a jump is cut short. It is 0 if runs serve many horizons, and must not know which."""


class Block(NamedTuple):
    """The runs that one call plays. Each field has an entry for each run."""

    runs: Sequence[Run]
    drawn: Floats
    """The chances of failure of any arms that were drawn beforehand."""

    streams: Streams
    log: Log


@compiled_in_place
def play_block(player: Player, setting: Setting, block: Block, arms: Arms, counts: Counts) -> int:
    """Play one run after another in the same arrays. Gives how many had room in them."""
    for number in range(len(block.runs)):
        log = begin_run(block, number, arms)
        if not play(player, setting, block.runs[number], arms, counts, log, block.streams.rng):
            return number
    return len(block.runs)


@inlined
def begin_run(block: Block, number: int, arms: Arms) -> Log:
    begin_stream(block.streams, number)
    for arm in range(block.drawn.shape[1]):
        arms.chances[arm] = block.drawn[number, arm]
    return Log(block.log.horizons, block.log.totals[number])


@inlined
def play(
    player: Player, setting: Setting, run: Run, arms: Arms, counts: Counts, log: Log, rng: Generator
) -> bool:
    """Play on to the last horizon. Gives False if `arms` proves too short for the run."""
    player.start(counts, now(run, setting))
    while run.recorded < len(log.totals):
        arm, limit = player.choose(counts, now(run, setting), rng)
        if arm == REPLACEMENT:
            _forget_latest(run, arms, counts, setting.urn)
        if arm < 0:
            if run.stored == len(arms.chances):
                return False
            arm = add_arm(run, arms, counts, setting.urn, rng)
        note_waiting(arm, setting, run, arms, counts)
        _pull(arm, limit, setting, run, arms, counts, log, rng)
        tell(player, arm, setting, run, arms, counts)
    return True


@inlined
def note_waiting(arm: int, setting: Setting, run: Run, arms: Arms, counts: Counts) -> None:
    """An arm that is about to be pulled will have results to show when the batch ends."""
    if setting.delayed and counts.pulls[arm] == counts.successes[arm] + counts.failures[arm]:
        arms.waiting[run.waiting_arms] = arm
        run.waiting_arms += 1


@inlined
def tell(player: Learner, arm: int, setting: Setting, run: Run, arms: Arms, counts: Counts) -> None:
    """Tell the player of the arm that was just pulled, and of all the results that are now due."""
    if setting.batch > 1 and run.time > run.batch_end:
        run.batch_end = run.time + -run.time % setting.batch  # The next multiple of the batch.

    if not setting.delayed:
        show_results(arm, run, arms, counts)
    if not setting.delayed or run.time < run.batch_end:
        player.learn(counts, now(run, setting), arm)
    else:
        for place in range(run.waiting_arms):
            show_results(arms.waiting[place], run, arms, counts)
            player.learn(counts, now(run, setting), arms.waiting[place])
        run.waiting_arms = 0


@inlined
def now(run: Run, setting: Setting) -> Now:
    rest_of_batch = max(run.batch_end - run.time, 0)
    room = _longest_jump(run, setting)
    if setting.delayed:
        room = min(room, rest_of_batch if rest_of_batch else setting.batch)
    known, failures = run.known, run.known_failures
    return Now(
        run.time, known, failures, run.tried, run.latest, room, rest_of_batch, setting.delayed
    )


@inlined
def add_arm(run: Run, arms: Arms, counts: Counts, urn: Urn | None, rng: Generator) -> int:
    arm = run.stored
    if urn is not None:
        arms.chances[arm] = new_arm(rng, urn)
    arms.successes[arm] = counts.successes[arm] = counts.failures[arm] = counts.pulls[arm] = 0
    run.stored += 1
    run.tried += 1
    return arm


@inlined
def pull_once(arm: int, run: Run, arms: Arms, counts: Counts, rng: Generator) -> None:
    add_pulls(arm, 1, int(rng.random() < arms.chances[arm]), run, arms, counts)


@inlined
def add_pulls(arm: int, pulls: int, failures: int, run: Run, arms: Arms, counts: Counts) -> None:
    counts.pulls[arm] += pulls
    arms.successes[arm] += pulls - failures
    run.time += pulls
    run.failures += failures
    run.latest = arm


@inlined
def show_results(arm: int, run: Run, arms: Arms, counts: Counts) -> None:
    counts.successes[arm] = arms.successes[arm]
    counts.failures[arm] = counts.pulls[arm] - arms.successes[arm]
    run.known, run.known_failures = run.time, run.failures


@inlined
def _forget_latest(run: Run, arms: Arms, counts: Counts, urn: Urn | None) -> None:
    """Free its place, so that a run can try a billion arms. Those drawn beforehand keep theirs."""
    if urn is not None and run.latest == run.stored - 1:
        run.forgotten_regret += counts.pulls[run.latest] * (arms.chances[run.latest] - run.floor)
        run.stored -= 1


@inlined
def _pull(
    arm: int,
    limit: Limit | None,
    setting: Setting,
    run: Run,
    arms: Arms,
    counts: Counts,
    log: Log,
    rng: Generator,
) -> None:
    """Pull the arm once, or up to the player's limit, and record any horizon on the way."""
    if limit is None:
        pull_once(arm, run, arms, counts, rng)
        if run.time == log.horizons[run.recorded]:
            record(run, arms.chances, counts.pulls, log, 0)
        return

    failures, pulls = limit
    if setting.delayed:  # No failure will be seen before the batch ends.
        failures, pulls = NEVER, min(pulls, now(run, setting).room)
    while failures and pulls and run.recorded < len(log.totals):
        start = run.time
        played = jump(rng, arms.chances[arm], failures, min(pulls, _longest_jump(run, setting)))
        add_pulls(arm, played.pulls, played.failures, run, arms, counts)
        while run.time >= log.horizons[run.recorded]:
            earlier = failures_by(log.horizons[run.recorded], start, played, run.seed)
            record(run, arms.chances, counts.pulls, log, played.failures - earlier)
        failures, pulls = failures - played.failures, pulls - played.pulls


@inlined
def _longest_jump(run: Run, setting: Setting) -> int:
    """With no end in sight it about doubles the time, so that it is cheap to look inside."""
    return setting.end - run.time if setting.end else min(run.time + 256, LONGEST_OPEN_JUMP)
