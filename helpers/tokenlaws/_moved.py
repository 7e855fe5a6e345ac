"""Import paths of earlier releases. Each gives the very module that now does its job."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_PLOTS = ("attention", "counting", "model_entropy", "path", "sizes", "vocabulary")
MOVED = {
    **{f"tokenlaws.{n}": f"tokenlaws_book.{n}" for n in ("build", "claims", "records", "studies")},
    **{f"tokenlaws.figures.{name}": f"tokenlaws_book.plots.{name}" for name in _PLOTS},
    "tokenlaws.notebook": "tokenlaws_book.released.notebook",
    "tokenlaws.support.paths": "tokenlaws_book.paths",
    "tokenlaws_book.studies.bpe_path": "tokenlaws.tokenisers.path",
    "tokenlaws_book.studies.comparison": "tokenlaws.comparison",
    "tokenlaws_book.studies.description": "tokenlaws.description",
    "tokenlaws_book.studies.tokenisation": "tokenlaws.tokenisers.held_out",
}
"""A package takes its modules with it."""


class _Forwarder(MetaPathFinder, Loader):
    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        for old, new in MOVED.items():
            if f"{name}.".startswith(f"{old}.") and find_spec(home := new + name[len(old) :]):
                return ModuleSpec(name, self, loader_state=home)
        return None

    def exec_module(self, module: ModuleType) -> None:
        # The import system hands out whatever a loader leaves under the module's name.
        assert module.__spec__
        sys.modules[module.__name__] = import_module(module.__spec__.loader_state)


def forward() -> None:
    """Let the paths in ``MOVED`` be imported. Nothing is loaded until one of them is."""
    sys.meta_path.insert(0, _Forwarder())
