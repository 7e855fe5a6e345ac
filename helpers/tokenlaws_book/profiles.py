"""Settle a chapter's parameters: each is given, or takes its value from the profile."""

import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import yaml

from tokenlaws import corpora
from tokenlaws.support.errors import InputError, check_choice
from tokenlaws_book import paths


class _Loader(yaml.SafeLoader):
    """YAML 1.1 takes ``1e-3`` for text, because it has no point."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), "-+.0123456789"
)


def parse(text: str) -> Any:
    """A parameter's value, or a file of them, from YAML."""
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise InputError(f"{text[:60]!r} is not valid YAML: {error}") from None


def read(path: Path) -> dict[str, Any]:
    """A chapter's profiles by name, or the values in a reader's own profile."""
    try:
        found = parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"The profile {path} cannot be read: {error}") from None
    if not isinstance(found, dict):
        raise InputError(f"The profile {path} must hold lines of the form 'name: value'.")
    return found


def _papermills_folder() -> list[Path]:
    """The folder of the notebook that papermill was given. It does not tell its kernel."""
    with suppress(psutil.Error):
        if runner := psutil.Process().parent():
            given = [part for part in runner.cmdline() if part.endswith(".ipynb")]
            return [Path(runner.cwd(), part).parent for part in given[:1]]
    return []


def installed(chapter: str) -> dict[str, Any]:
    """The profiles that came with the package."""
    paths.chapter(chapter)  # which refuses a misspelt name
    return read(paths.profile(paths.sources(), chapter))


def of(chapter: str) -> dict[str, Any]:
    """The chapter's profiles: those beside the notebook, or else the installed ones.

    Jupyter works in the notebook's folder, and a batch usually in the one above. The installed
    chapter decides which parameters there are: a copy takes the default of any that it lacks, and
    is told of any that only it has.
    """
    folders = (*_papermills_folder(), Path(), Path("notebooks"))
    beside = (folder / "profiles" / f"{chapter}.yaml" for folder in folders)
    copy = next(filter(Path.is_file, beside), None)
    if copy is None:
        return installed(chapter)
    edited = read(copy)
    check_choice("profile", "quick", edited)
    defaults = installed(chapter)["quick"]
    if unknown := edited["quick"].keys() - defaults.keys() - set(corpora.READING):
        names = ", ".join(sorted(unknown))
        warnings.warn(f"This chapter does not take {names}, which {copy} sets.", stacklevel=1)
    kept = {
        name: {key: value for key, value in (values or {}).items() if key not in unknown}
        for name, values in edited.items()
    }
    return kept | {"quick": defaults | kept["quick"]}


def injected(namespace: dict[str, Any]) -> list[str]:
    """The names that papermill set. It only warns about a misspelt one, so they are read here."""
    cells = [cell for cell in namespace.get("In", []) if cell.startswith("# Parameters\n")]
    return re.findall(r"(?m)^(\w+) = ", "\n".join(cells))


def shaped(name: str, value: Any, default: Any) -> Any:
    """``papermill -p`` passes only scalars, so read "[1, 2]" or 1 where a list is wanted."""
    if isinstance(value, str) and isinstance(default, list | dict) and value[:1] in "[{":
        value = parse(value)
    if isinstance(default, list) and not isinstance(value, list):
        return list(value) if isinstance(value, tuple) else [] if value is None else [value]
    if isinstance(default, bool | dict) and not isinstance(value, type(default)):
        kind = "True or False" if isinstance(default, bool) else "a mapping"
        raise InputError(f"{name} must be {kind}, not {value!r}.")
    return str(value) if isinstance(value, Path) else value


def resolve(known: dict[str, Any], profile: object, given: dict[str, Any]) -> dict[str, Any]:
    """Every parameter's value: as ``given``, or the profile's, or the default under ``quick``."""
    defaults = known["quick"]
    if str(profile).endswith((".yaml", ".yml")):
        chosen = read(Path(str(profile)))
    else:
        check_choice("profile", profile, known)
        chosen = known[str(profile)]
    for name in chosen:
        check_choice(f"parameter in the profile {str(profile)!r}:", name, defaults)
    for name in given:
        check_choice("parameter", name, defaults)
    values = defaults | chosen | given
    values = {name: shaped(name, value, defaults[name]) for name, value in values.items()}
    return {"profile": str(profile), **values}
