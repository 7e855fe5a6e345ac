"""The examples in the docstrings, which the API page shows."""

import doctest
from importlib import import_module
from pathlib import Path

import matplotlib
import pytest

import tokenlaws

PACKAGE = Path(tokenlaws.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.parent.glob("tokenlaws*/**/*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def marked(name):
    heavy = name.startswith(("tokenlaws.models", "tokenlaws.report"))
    return pytest.param(name, marks=[pytest.mark.slow] * heavy)


@pytest.mark.parametrize("name", [marked(name) for name in MODULES])
def test_a_modules_examples_print_what_they_show(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, tried = doctest.testmod(import_module(name), optionflags=flags, verbose=False)
    assert tried and not failed


def test_the_api_pages_opening_example_runs(root, capsys):
    page = (root / "book/api.md").read_text(encoding="utf-8")
    exec(page.split("```python")[1].split("```")[0], {})
    assert "the other" in capsys.readouterr().out
