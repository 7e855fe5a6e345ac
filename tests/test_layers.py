"""Imports run one way, private names stay private, and only models load torch."""

import ast
import subprocess
import sys

import pytest

from tokenlaws_book import paths

LAYERS = [
    {"support"},
    {"corpora", "words", "controls"},
    {"zipf", "entropy", "heaps", "dependence", "overlap", "uncertainty", "ngrams"},
    {"bpe", "tokenisers"},
    {"models"},
    {"figures"},
    {"studies"},
    {"records", "claims", "notebook", "report"},
    {"build", "cli"},
]
LEVEL = {name: number for number, layer in enumerate(LAYERS) for name in layer} | {"__init__": 0}
MODULES = {
    path.relative_to(paths.PACKAGE).with_suffix("").parts: path.read_text(encoding="utf-8")
    for path in paths.PACKAGE.rglob("*.py")
    if "_book" not in path.relative_to(paths.PACKAGE).parts[:1]
}


def private(name):
    return name.startswith("_") and not name.endswith("__")


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (tuple((start + alias.name).split(".")) for alias in node.names)


def faults(module, source):
    tree = ast.parse(source)
    for top, *rest in imports(tree):
        if top in ("torch", "transformers") and module[0] not in ("models", "tokenisers"):
            yield f"imports {top}"
        if top != "tokenlaws" or not rest:
            continue
        if LEVEL.get(rest[0], 0) > LEVEL[module[0]]:
            yield f"imports {rest[0]} from above"
        for place in (place for place, name in enumerate(rest) if private(name)):
            is_module = any(known[: place + 1] == tuple(rest[: place + 1]) for known in MODULES)
            if not is_module or not place or module[:place] != tuple(rest[:place]):
                yield f"imports the private {rest[place]}"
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


def test_the_package_keeps_to_its_layers():
    found = {".".join(module): list(faults(module, source)) for module, source in MODULES.items()}
    assert {name: problems for name, problems in found.items() if problems} == {}


@pytest.mark.parametrize(
    "source",
    [
        "from tokenlaws import bpe",
        "import torch",
        "from tokenlaws.corpora import _sources",
        "from tokenlaws import _cache",
        "from tokenlaws.zipf._power_law import _fit",
        "from tokenlaws import records; records._decode",
    ],
)
def test_each_kind_of_breach_is_seen(source):
    assert list(faults(("zipf", "__init__"), source))


def test_only_models_load_torch():
    names = [".".join(module).removesuffix(".__init__") for module in MODULES]
    lines = [f"import tokenlaws.{name}" for name in names if not name.startswith(("models", "__"))]
    program = "\n".join([*lines, "import sys; sys.exit('torch' in sys.modules)"])
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
