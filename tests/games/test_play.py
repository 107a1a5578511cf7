import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import twotarget
from benchmarks import baselines
from tests.support import REFERENCE, assert_row, cli, refusal, table, write
from twotarget.games import kernels
from twotarget.games.classify import classify
from twotarget.games.game import Game, spam
from twotarget.games.jobs import GameJob
from twotarget.games.opponents import Opponent
from twotarget.games.policies import GAME_POLICIES, neighbourhood_watch

KNOWN = json.loads((REFERENCE / "games.json").read_text())
GAMES = {game["name"]: Game(game["loss"], game["feedback"]) for game in KNOWN}
EASY = [game["name"] for game in KNOWN if game["class"] == "easy"]
HARD = [game["name"] for game in KNOWN if game["class"] == "hard"]


@pytest.mark.parametrize(("game", "known"), [(g, run) for g in KNOWN for run in g.get("runs", [])])
def test_reference_regrets(game, known):
    [row] = twotarget.run(
        game={key: game[key] for key in ("loss", "feedback")},
        policy=known["policy"],
        opponent=known["opponent"],
        horizons=known["horizon"],
        replicates=500,
    ).itertuples()
    assert_row(row, known["regret"], known["stderr"])


@pytest.mark.parametrize(
    ("name", "policy"),
    [(name, "neighbourhood-watch") for name in EASY]
    + [(name, "exponential-weights") for name in EASY[:4] + HARD],
)
def test_kernels_make_the_same_choices_as_plain_numpy(name, policy):
    game, horizon = GAMES[name], 400
    player = GAME_POLICIES[policy].factory(game, horizon)
    chances = np.random.default_rng(1).dirichlet(np.ones(game.outcomes))
    counts = getattr(baselines, policy.replace("-", "_"))(
        np.random.default_rng(2), player, chances, horizon, 9
    )
    job = GameJob(classify(game), player, Opponent.random(chances), horizon)
    means = game.loss @ chances
    expected = counts @ (means - means.min())[player.actions]
    assert job.sample([horizon], np.random.default_rng(2), 9)[0, 0] == pytest.approx(expected)


def redistributed(game, p):
    watch = neighbourhood_watch(game, 100)
    q = np.empty((len(watch.actions), 1))
    kernels.redistribute(np.array(p)[:, None].copy(), watch.parents, watch.alphas, q)
    return q[:, 0], game.loss[watch.actions]


def test_redistribution_by_hand():
    assert redistributed(spam(Fraction(1, 2)), [0.8, 0.2])[0] == pytest.approx(
        np.array([46, 10, 4]) / 60
    )


@given(
    st.data(), st.lists(st.fractions(0, 1, max_denominator=6), max_size=4), st.sampled_from(EASY)
)
def test_redistribution_keeps_its_invariants(data, shares, name):
    game = GAMES[name]
    pair = data.draw(st.sampled_from(classify(game).cells.neighbours))
    between = [float(x) * game.loss[pair.a] + float(1 - x) * game.loss[pair.b] for x in shares]
    game = Game([*game.loss, *between], [*game.symbols, *[[0] * game.outcomes] * len(shares)])
    size = len(classify(game).cells.pareto)
    p = np.array(
        data.draw(
            st.lists(st.sampled_from([0, 1e-40, 0.1, 1]), min_size=size, max_size=size).filter(any)
        ),
        float,
    )
    q, loss = redistributed(game, p := p / p.sum())
    assert q.sum() == pytest.approx(1)
    assert q @ loss == pytest.approx(p @ loss[:size], abs=1e-7)
    assert (q >= 0).all()
    assert (q[:size] >= p / 2).all()


def test_the_stationary_law_survives_a_long_chain_of_unlikely_moves():
    moves = np.eye(12, k=1) + np.eye(12, k=-1) * np.exp(-100) + np.diag([0] * 11 + [1])
    p = np.empty((12, 1))
    kernels.stationary(moves[:, :, None].copy(), p, np.empty(1))
    assert p[-3:, 0] == pytest.approx(np.exp([-200, -100, 0]), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        ("apple-tasting", [92, 330]),
        ("spam(1/3)", [101, 347]),
        ("spam(1/2)", [206, 860]),
        ("spam(1)", [271, 1345]),
    ],
)
def test_the_worst_opponent(game, expected):
    cli(f"run --game '{game}' --horizons 1e3,1e4 --replicates 250 --no-plot")
    found = twotarget.run("results/run.json", cache=True)
    assert found.regret.tolist() == pytest.approx(expected, rel=0.15)
    assert list(found)[:3] == ["game", "opponent", "policy"]
    [_, last] = json.loads(Path("results/run.json").read_text())["findings"]
    assert sum(last["probabilities"]) == pytest.approx(1)


def test_regret_scales_with_the_losses():
    games = [{"loss": [[s, 7], [0, s + 7]], "feedback": [["a", "a"], ["b", "c"]]} for s in (1, 1e9)]
    small, large = twotarget.run(game=games, opponent=["2/5", "3/5"], horizons=1000).itertuples()
    assert_row(small, large.regret / 1e9, large.stderr / 1e9)


def test_a_trivial_game_has_no_regret():
    found = table(
        "run --game 'spam(0)' --policy neighbourhood-watch,exponential-weights --horizons 1e6"
    )
    assert found.regret.tolist() == [0, 0]


def test_a_file_of_outcomes():
    write("from 1.csv", "outcome\n" + "2\n" * 500)
    write("from 0.csv", "1\r\n" * 499 + "1\r\n0\r\n")
    opponents = [{"file": "from 1.csv"}, {"file": "from 0.csv"}, [0, 1]]
    *files, constant = twotarget.run(
        game="apple-tasting", opponent=opponents, horizons=500
    ).itertuples()
    for row in files:
        assert_row(row, constant.regret, constant.stderr)


def test_regret_against_a_file_is_against_the_best_fixed_action():
    write("turns.csv", "1\n2\n" * 200)
    [row] = twotarget.run(game="spam(1)", opponent="outcomes(turns.csv)", horizons=400).itertuples()
    player = GAME_POLICIES["exponential-weights"].factory(spam(1), 400)
    # Guesses lose a half on average, whichever they are, and asking loses a half more.
    assert row.regret == pytest.approx(400 * player.gamma / 3 / 2, rel=0.15)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            "game: spam(1)\npolicy: neighbourhood-watch",
            "is hard, and this policy needs an easy one; use exponential-weights",
        ),
        ("game: {loss: [[0,1],[1,0]], feedback: [[1,1],[1,1]]}", "hopeless"),
        ("game: {loss: [[0,1],[1]], feedback: [[1,1],[1,2]]}", "loss is ragged: row 2"),
        (
            "game: {loss: [[0,1],[1,0]], feedback: [[1,1,1],[1,2,1]]}",
            "loss is 2 by 2 but feedback is 2 by 3",
        ),
        ("game: {loss: [[0,x],[1,0]], feedback: [[1,1],[1,2]]}", '"x" is not a number'),
        ("game: {loss: [[0,1],[1,0]]}", "needs a value for feedback"),
        ("game: spam\nopponent: [0.5, 0.6]", "sum to 1.1"),
        ("game: spam\nopponent: [0.2, 0.3, 0.5]", "3 probabilities for 2 outcomes"),
        ("game: spam\nopponent: [-1, 2]", "below the least value"),
        ("game: spam\nopponent: {file: short.csv}", "3 outcomes, fewer than the horizon 10"),
        ("game: spam\nopponent: {file: ones.csv}", "from 0 or from 1"),
        (
            "game: spam\nopponent: {file: short.csv, first: 0}",
            'row 2, column "outcome": 2 is not from 0 to 1',
        ),
        ("game: spam\nreservoir: uniform", "not both"),
        ("game: spam\npolicy: two-target", "choose from neighbourhood-watch"),
        ("opponent: worst", "only a game"),
    ],
)
def test_refusals(config, message):
    write("short.csv", "1\n2\n1\n")
    write("ones.csv", "1\n" * 20)
    write("g.yaml", f"{config}\nhorizons: 10")
    assert message in refusal("run g.yaml")
