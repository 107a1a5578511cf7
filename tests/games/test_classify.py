import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import REFERENCE, cli, refusal, write
from twotarget.config import calls
from twotarget.config.document import Node
from twotarget.games.cells import corners
from twotarget.games.classify import classify
from twotarget.games.estimators import estimator
from twotarget.games.game import GAMES, Game, spam

KNOWN = {game["name"]: game for game in json.loads((REFERENCE / "games.json").read_text())}


@st.composite
def matrices(draw):
    actions, outcomes = draw(st.integers(1, 5)), draw(st.integers(1, 4))

    def matrix(most):
        row = st.lists(st.integers(0, most), min_size=outcomes, max_size=outcomes)
        return draw(st.lists(row, min_size=actions, max_size=actions))

    return matrix(4), matrix(draw(st.integers(1, 2)))


known_matrices = st.sampled_from([(game["loss"], game["feedback"]) for game in KNOWN.values()])


@pytest.mark.parametrize("name", KNOWN)
def test_reference_classes(name):
    game = {key: KNOWN[name][key] for key in ("loss", "feedback")}
    write("game.yaml", json.dumps({"game": game}))
    assert cli("classify game.yaml").stdout.splitlines()[0] == KNOWN[name]["class"]


@pytest.mark.parametrize(
    ("call", "name"),
    [
        ("apple-tasting", "apple-tasting"),
        ("spam", "spam-c=1/3"),
        ("spam(1)", "spam-c=1"),
        ("label-efficient", "label-efficient"),
        ("bandit(3)", "bandit-3"),
        ("full-information(4)", "full-information-horse-race-4"),
        ("dynamic-pricing", "dynamic-pricing-c=1"),
        ("dynamic-pricing(5,valuation)", "dynamic-pricing-5-c=2"),
    ],
)
def test_named_games_are_the_reference_games(call, name):

    [named] = calls.read(Node(call, ""), GAMES)
    assert named.build() == Game(KNOWN[name]["loss"], KNOWN[name]["feedback"])


@settings(max_examples=80)
@given(
    matrices() | known_matrices,
    st.randoms(use_true_random=False),
    st.sampled_from([-30, -3, 0, 9, 40]),
)
def test_the_class_survives_changes_that_mean_nothing(game, random, exponent):
    loss, feedback = game
    rows, columns = (random.sample(range(n), n) for n in np.shape(loss))
    shifts = [random.randint(-(10**6), 10**6) for _ in columns]
    changed = Game(
        [
            [Fraction(loss[a][i]) * Fraction(10) ** exponent + shifts[i] for i in columns]
            for a in rows
        ],
        [[f"word {a} {-feedback[a][i]}" for i in columns] for a in rows],
    )
    before, after = classify(Game(loss, feedback)), classify(changed)
    assert after.name == before.name
    assert after.cells.kinds == [before.cells.kinds[a] for a in rows]


@given(known_matrices)
def test_one_huge_blind_loss_changes_nothing(game):
    loss, feedback = game
    padded = Game([*loss, [10**12] * len(loss[0])], [*feedback, [0] * len(loss[0])])
    assert classify(padded).name == classify(Game(loss, feedback)).name


@settings(max_examples=60)
@given(matrices() | known_matrices)
def test_estimators_give_the_difference_from_symbols_alone(matrices):
    game = Game(*matrices)
    for pair, name in classify(game).pairs:
        if name != "hopeless":
            allowed = pair.between if name == "easy" else range(game.actions)
            v = estimator(game, pair.a, pair.b, allowed)
            assert v.sum(axis=0) == pytest.approx(game.loss[pair.a] - game.loss[pair.b], abs=1e-7)
            assert (v == np.take_along_axis(v, game.symbols, axis=1)).all()
            assert not np.delete(v, list(allowed), axis=0).any()


def test_the_reasons():
    write(
        "g.yaml",
        "game:\n  loss: [[0,1],[1,0],[1/2,1/2],[1,1],[0,1]]\n"
        "  feedback: [[a,a],[a,a],[a,a],[x,y],[a,a]]",
    )
    text = cli("classify g.yaml").stdout
    assert text.startswith("hard\n")
    for reason in ("3: degenerate", "4: dominated", "5: Pareto optimal, a duplicate of 1"):
        assert reason in text
    assert "1 and 2 (with 3, 5 between them): globally but not locally observable" in text


def test_cells_and_their_figure():
    assert sorted(set(corners(spam(Fraction(1, 3)), 2)[:, 1].round(9))) == pytest.approx(
        [1 / 3, 2 / 3]
    )
    for game in ("spam(1/2)", "dynamic-pricing(3)"):
        cli(f"classify --game '{game}' -o cells.svg")
        assert "action 3: " in Path("cells.svg").read_text("utf-8")
    assert "two or three outcomes" in refusal("classify --game bandit -o other.png")
