"""Print pip constraints that pin each dependency to the lowest version that is declared."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["cluster"]:
    if not (floor := re.match(r"([\w.-]+).*?>=\s*([\w.]+)", requirement)):
        raise SystemExit(f"{requirement} has no lowest version; give it one with >=")
    print(f"{floor[1]}=={floor[2]}")
