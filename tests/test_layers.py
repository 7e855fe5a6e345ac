"""Imports run one way, private names stay private, and only models load torch."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tokenlaws

LIBRARY = [
    {"__init__", "support"},
    {"cleaning"},
    {"corpora", "words", "controls", "doubts"},
    {"sampling"},
    {"zipf", "entropy", "heaps", "dependence", "overlap", "uncertainty", "ngrams", "copies"},
    {"diversity"},
    {"description", "comparison"},
    {"likeness"},
    {"bpe", "tokenisers"},
    {"models"},
    {"figures"},
    {"report"},
    {"cli"},
]
BOOK = [
    {"__init__", "paths", "profiles", "arms", "batch"},
    {"records", "provenance"},
    {"display", "charts", "text"},
    {"experiments", "claims", "exhibits"},
    {"shared"},
    {"chapters", "lesson"},
    {"build"},
]
LAYERS = [("tokenlaws", layer) for layer in LIBRARY] + [("tokenlaws_book", layer) for layer in BOOK]
LEVEL = {(top, name): number for number, (top, layer) in enumerate(LAYERS) for name in layer}
HELPERS = Path(tokenlaws.__file__).parents[1]
MODULES = {
    path.relative_to(HELPERS).with_suffix("").parts: path.read_text(encoding="utf-8")
    for top in ("tokenlaws", "tokenlaws_book")
    for path in (HELPERS / top).rglob("*.py")
    if "_book" not in path.relative_to(HELPERS).parts
}
# The one command also builds the book.
EXCEPTION = ("tokenlaws", "cli", "__init__"), ("tokenlaws_book", "build", "commands")


def private(name):
    return name.startswith("_") and not name.endswith("__")


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (tuple((start + alias.name).split(".")) for alias in node.names)


def level(name):
    """A module's layer. A name that is no module, such as ``InputError``, is its package's."""
    is_module = any(known[:2] == name[:2] for known in MODULES)
    return LEVEL[name[:2] if is_module else (name[0], "__init__")]


def faults(module, source):
    tree = ast.parse(source)
    for name in imports(tree):
        if name[0] in ("torch", "transformers") and module[1] not in ("models", "tokenisers"):
            yield f"imports {name[0]}"
        if not name[0].startswith("tokenlaws") or (module, name) == EXCEPTION:
            continue
        if level(name) > level(module):
            yield f"imports {'.'.join(name)} from above"
        if name[1:2] == module[1:2] == ("chapters",) and name[2] != module[2]:
            yield f"imports the code of the chapter {name[2]}"
        for place in (place for place, part in enumerate(name) if private(part)):
            is_module = any(known[: place + 1] == name[: place + 1] for known in MODULES)
            beside = module[:place] == name[:place] and (place > 1 or module[1] == "__init__")
            if not (is_module and beside):
                yield f"imports the private {name[place]}"
    theirs = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    for name in filter(private, theirs - defined(tree)):
        if name in OURS:
            yield f"uses the private {name}"


def defined(tree):
    """A module's own private names: functions, classes, values and attributes."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            own = isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self"
            names.add(node.attr if own else getattr(node, "id", ""))
    return set(filter(private, names))


OURS = set().union(*(defined(ast.parse(source)) for source in MODULES.values()))


def test_the_packages_keep_to_their_layers():
    found = {".".join(module): list(faults(module, source)) for module, source in MODULES.items()}
    assert {name: problems for name, problems in found.items() if problems} == {}


@pytest.mark.parametrize(
    "source",
    [
        "from tokenlaws import bpe",
        "import torch",
        "import tokenlaws_book",
        "from tokenlaws_book import paths",
        "from tokenlaws.corpora import _sources",
        "from tokenlaws import _cache",
        "from tokenlaws.zipf._power_law import _fit",
        "from tokenlaws import corpora; corpora._take",
    ],
)
def test_each_kind_of_breach_is_seen(source):
    assert list(faults(("tokenlaws", "zipf", "__init__"), source))


def test_a_chapter_may_not_import_another():
    source = "from tokenlaws_book.chapters.zipf_primer import analysis"
    assert list(faults(("tokenlaws_book", "chapters", "bpe_emergence", "figures"), source))
    assert not list(faults(("tokenlaws_book", "chapters", "zipf_primer", "figures"), source))


def test_the_library_knows_of_no_chapter():
    words = re.compile(r"(?i)\b(chapters?|scorecard|papermill|recorded run)\b")
    speaking = [m for m, source in MODULES.items() if m[0] == "tokenlaws" and words.search(source)]
    assert speaking == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("top", "unwanted"), [("tokenlaws", ["torch", "tokenlaws_book"]), ("tokenlaws_book", ["torch"])]
)
def test_only_models_load_torch_and_only_the_command_loads_the_book(top, unwanted):
    chosen = [
        module for module in MODULES if module[0] == top and module[1] not in ("models", "cli")
    ]
    lines = [f"import {'.'.join(module).removesuffix('.__init__')}" for module in chosen]
    program = "\n".join([*lines, f"import sys; sys.exit(bool({{*sys.modules}} & {{*{unwanted}}}))"])
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
