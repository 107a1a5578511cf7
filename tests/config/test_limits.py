"""Input past a limit is refused at once, under caps on memory and processor time."""

import resource

import pytest

from tests.support import launch, refusal, write

BOMB = (
    "m: [&a0 [2,2,2,2,2,2,2,2,2]"
    + "".join(f", &a{i} [{f'*a{i - 1},' * 9}]" for i in range(1, 10))
    + "]"
)


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (300 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (BOMB, "300,000 values"),
        ("m: " + "[" * 2000 + "]" * 2000, "nest"),
        ("policy: schedule(" + "[" * 2000 + "]" * 2000 + ")", "single value"),
        ("m: 2..1e9", "limit of 1,000"),
        ("#" * 2**20, "limit of 1 MB"),
        (
            "m: 2..1000\nreservoir: beta(a=[1,2,3,4,5,6,7,8,9,10,11],b=[1,2,3,4,5,6,7,8,9,10])",
            "limit of 100,000",
        ),
        ("policy: two-target(l1=1..99999,l2=1..99999)", "limit of 100,000"),
        ("policy: greedy(arms=1..2e6)", "limit of 100,000"),
        ("reservoir: catalogue(long.csv)", "limit of 10,000,000 rows"),
    ],
    ids=lambda value: value[:24],
)
def test_bombs(text, limit, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # Its buffers grow with the machine's cores.
    if "long.csv" in text:
        write("long.csv", "rate\n" + "1\n" * 10_001_000)
    write("c.yaml", f"horizons: 10\n{text}")
    process = launch("run c.yaml", preexec_fn=capped)
    assert limit in process.communicate()[1]
    assert process.returncode == 2


@pytest.mark.parametrize(
    ("flags", "limit"),
    [
        ("--horizons 1e13 --method simulate", "limited to a horizon of 1e12"),
        ("--horizons 1e13 --policy two-target-anytime", "limited to a horizon of 1e12"),
        ("--horizons 1e12 --policy k-failure", "the limit is 1e9"),
        ("--horizons 1e12 --policy tuned-anytime --reservoir beta(1,5)", "the limit is 1e9"),
        ("--horizons 1e9 --policy ucb", "limited to a horizon of 1e8"),
        ("--horizons 1e9 --policy thompson", "limited to a horizon of 1e8"),
        ("--horizons 1e9 --game spam", "limited to a horizon of 1e8"),
        ("--horizons 1e5 --policy optimal", "limited to a horizon of 30,000"),
        ("--horizons 1e18 --policy cbt", "the limit is 2e6"),
        ("--horizons 1e18 --policy tuned", "limited to a horizon of 1e12"),
        ("--horizons 1e18 --policy greedy", "the limit is 2e6"),
        ("--horizons 1e18 --policy learning", "limited to a horizon of 1e12"),
        ("--horizons 1e18 --policy empirical-cbt", "limited to a horizon"),
    ],
)
def test_limits_on_work(flags, limit):
    assert limit in refusal(f"run {flags}")
