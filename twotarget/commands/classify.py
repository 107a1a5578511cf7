"""`twotarget classify`."""

from pathlib import Path

import click

from twotarget.commands.arguments import Flags, read_config
from twotarget.commands.saving import save
from twotarget.errors import InputError
from twotarget.games.classify import classify as classify_game
from twotarget.output import files
from twotarget.plan.game import read_games
lazy from twotarget.output.figures import simplex, style


def classify(path: Path | None, flags: Flags, output: Path | None, force: bool) -> None:
    calls = read_games(read_config(path, flags))
    games = [call.build() for call in calls]
    if output and len(games) > 1:
        raise InputError(f"draws one game, and there are {len(games)}; choose with --game", "-o")
    found = [classify_game(game, quiet=False) for game in games]
    if output:
        with files.claim([output], filter(None, [path]), force):
            save(output, style.render(simplex.draw(found[0]), output))
    reports = [one.explain() for one in found]
    if len(calls) > 1:  # The class stays alone on its line.
        named = zip(reports, calls, strict=True)
        reports = [text.replace("\n", f"\nGame: {call.label or call}\n", 1) for text, call in named]
    click.echo("\n\n".join(reports))
