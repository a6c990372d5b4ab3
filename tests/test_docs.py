"""Runs the Python examples of each page, in order, as one script in an empty folder.

A block whose first line is a comment such as `# my_bot.py` is saved under that name instead.
"""

import importlib.util
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
OPTIONAL = ("stable_baselines3",)


def examples(page):
    """Each block, with blank lines before it so that a traceback gives its line in the page."""
    text = page.read_text(encoding="utf-8")
    blocks = re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return ["\n" * text.count("\n", 0, block.start(1)) + block[1] for block in blocks]


PAGES = [page for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")]) if examples(page)]


def test_the_examples_are_found():
    assert ROOT / "docs/extending.md" in PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("MPLBACKEND", "agg")
    names, missing = {"__name__": "__main__"}, []
    for code in examples(page):
        if absent := [name for name in OPTIONAL if name in code and not importlib.util.find_spec(name)]:
            missing += absent
        elif file := re.match(r"\s*# (\w+)\.py\n", code):
            Path(f"{file[1]}.py").write_text(code, encoding="utf-8")
            importlib.invalidate_caches()
            sys.modules.pop(file[1], None)
        else:
            exec(compile(code, str(page), "exec"), names)
    if missing:
        pytest.skip(f"The examples ran, but for those that need {', '.join(missing)}.")
