"""The manual's examples run, in the order in which a reader meets them."""

import re

import pytest

from tests.support import PLUGIN, ROOT, cli, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(sh|python|yaml|csv)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page):
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if name := re.match(r"# (\S+\.(yaml|py|csv))\n", code):
            write(name[1], code[name.end() :])
        elif language == "python":
            exec(code, {"__name__": "example"})
        else:
            assert language == "sh"
            for line in code.replace("\\\n", "").splitlines():
                program, _, arguments = line.partition("  #")[0].partition(" ")
                assert program in ("twotarget", "make", "pip")
                if program == "twotarget":
                    cli(arguments)
                elif program == "make":
                    assert f"\n{arguments.strip()}:" in (ROOT / "Makefile").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (target := page.parent / path).exists()
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower()


def test_the_example_plugin_is_the_one_in_the_manual():
    assert PLUGIN.read_text() in (ROOT / "docs" / "extending.md").read_text("utf-8")
