"""A game's class, which sets how its least regret grows."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from twotarget.games.cells import Cells, Neighbours
from twotarget.games.estimators import observable
from twotarget.games.game import Game
from twotarget.progress import counted

Class = Literal["trivial", "easy", "hard", "hopeless"]

REASONS: dict[Class, str] = {
    "trivial": "One action is best whatever the outcome, so the least regret is 0.",
    "easy": "Every pair of neighbours is locally observable, so the least regret grows as √n.",
    "hard": "Actions {} and {} are globally but not locally observable, "
    "so the least regret grows as n^(2/3).",
    "hopeless": "Actions {} and {} are not observable at all, so the least regret grows as n.",
}


@dataclass(frozen=True)
class Classification:
    game: Game
    cells: Cells
    pairs: list[tuple[Neighbours, Class]]
    """Each pair of neighbours, and the class that the game would have if it were the only one."""

    @property
    def name(self) -> Class:
        return max(["trivial", *(name for _, name in self.pairs)], key=list(REASONS).index)

    def explain(self) -> str:
        """The class alone on the first line, then the reasons. Actions count from 1."""
        culprit = next(((p.a + 1, p.b + 1) for p, name in self.pairs if name == self.name), ())
        lines = [self.name, "", REASONS[self.name].format(*culprit), "", "Actions"]
        for a, (kind, original) in enumerate(
            zip(self.cells.kinds, self.cells.original, strict=True)
        ):
            lines.append(
                f"  {a + 1}: {kind}" + f", a duplicate of {original + 1}" * (original != a)
            )
        lines += ["", "Neighbours"] + ["  none"] * (not self.pairs)
        seen = {"easy": "locally", "hard": "globally but not locally", "hopeless": "not"}
        for pair, name in self.pairs:
            others = ", ".join(str(c + 1) for c in pair.between if c not in (pair.a, pair.b))
            between = f" (with {others} between them)" if others else ""
            lines.append(f"  {pair.a + 1} and {pair.b + 1}{between}: {seen[name]} observable")
        return "\n".join(lines)


@lru_cache(maxsize=32)
def classify(game: Game, quiet: bool = True) -> Classification:
    def judge(pair: Neighbours) -> Class:
        if observable(game, pair.a, pair.b, pair.between):
            return "easy"
        return "hard" if observable(game, pair.a, pair.b, range(game.actions)) else "hopeless"

    cells = Cells(game, quiet)
    neighbours = counted("Judging neighbours", cells.neighbours, quiet)
    return Classification(game, cells, [(pair, judge(pair)) for pair in neighbours])
