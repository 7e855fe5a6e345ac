"""Where the book's sources are."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from tokenlaws.support.errors import InputError, check_choice

PACKAGE = Path(__file__).parent
NUMBERED = "[0-9][0-9]_*"  # a chapter's name


def sources() -> Path:
    """The installed folder with ``notebooks/`` and ``book/``: the wheel's, or a checkout."""
    return PACKAGE / "_book" if (PACKAGE / "_book").is_dir() else PACKAGE.parents[1]


def chapter(name: str) -> Path:
    """The folder of a chapter's code, text and records. ``name`` is its notebook's."""
    check_choice("chapter", name, [script.stem for script in chapters(sources())])
    return PACKAGE / "chapters" / name.partition("_")[2]


def module(name: str, part: str) -> ModuleType:
    """A chapter's ``experiment``, ``analysis``, ``figures`` or ``verdicts``."""
    return import_module(f"tokenlaws_book.chapters.{chapter(name).name}.{part}")


def profile(root: Path, chapter: str) -> Path:
    """The file of a chapter's profiles."""
    return root / "notebooks" / "profiles" / f"{chapter}.yaml"


def chapters(root: Path, wanted: str | None = None) -> list[Path]:
    """The chapters' scripts in order; or the one with a given name or number."""
    found = sorted((root / "notebooks").glob(f"{NUMBERED}.py"))
    if not found:
        raise InputError(f"{root} has no notebooks/. Run this where `tokenlaws copy` put them.")
    chosen = [p for p in found if wanted is None or wanted.zfill(2) in (p.stem, p.stem[:2])]
    if not chosen:
        raise InputError(f"No chapter {wanted!r}. Choose from: {', '.join(p.stem for p in found)}.")
    return chosen
