"""`twotarget init`."""

from pathlib import Path

import click

from twotarget.errors import InputError

_PACKAGE = Path(__file__).parents[1]


def init(folder: Path) -> None:
    # A wheel holds the configs inside the package, and a checkout holds them beside it.
    shipped = next(p for p in (_PACKAGE / "configs", _PACKAGE.parent / "configs") if p.is_dir())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for source in sorted(path for path in shipped.iterdir() if path.is_file()):
            target, content = folder / source.name, source.read_bytes()
            if not target.exists():
                target.write_bytes(content)
                click.echo(f"Wrote {target}")
            else:
                click.echo(
                    f"Kept {target}" + ", which is edited" * (target.read_bytes() != content)
                )
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", str(error.filename)) from None
