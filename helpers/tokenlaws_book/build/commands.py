"""The subcommands that copy, build, record and sync the book."""

import argparse
import importlib
import shutil
from pathlib import Path
from types import ModuleType
from typing import Any

from tokenlaws.support.errors import InputError
from tokenlaws_book import paths


def add(commands: Any) -> None:
    build = commands.add_parser("build", help="run the lessons and build _build/html")
    build.add_argument(
        "--profile", default="quick", help="ci, colab or paper runs the experiments too"
    )
    build.add_argument("--only", metavar="CHAPTER", help="run one chapter, to preview it")
    build.set_defaults(run=_build)
    copy = commands.add_parser("copy", help="copy the notebooks and pages out, to run or edit")
    copy.add_argument("folder", nargs="?", default=".", type=Path)
    copy.add_argument(
        "--no-solutions", action="store_true", help="leave the exercises' solutions blank"
    )
    copy.set_defaults(run=_copy)
    record = commands.add_parser("record", help="rerun the recorded results (hours)")
    record.add_argument("chapter", nargs="?", help="a number or name; the default is all")
    record.add_argument(
        "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="a parameter"
    )
    record.set_defaults(run=_record)
    sync = commands.add_parser("sync", help="rewrite each chapter's .ipynb from its .py")
    sync.set_defaults(run=_sync)


def _builder(name: str) -> ModuleType:
    """A module of the build, imported late because the plain install lacks what it needs."""
    return importlib.import_module(f"tokenlaws_book.build.{name}")


def _root() -> Path:
    """The working folder, if it is a copy of the book; otherwise the installed sources."""
    return Path.cwd() if Path("notebooks", "profiles").is_dir() else paths.sources()


def _build(options: argparse.Namespace) -> None:
    site = _builder("site").build(_root(), Path.cwd() / "_build", options.profile, options.only)
    print(f"The book is in {site}")


def _copy(options: argparse.Namespace) -> None:
    root = paths.sources()
    files = [root / "_config.yml", root / "_toc.yml"]
    files += [path for part in ("book", "notebooks") for path in (root / part).rglob("*")]
    files = [path for path in files if path.is_file() and "__pycache__" not in path.parts]
    targets = {path: options.folder / path.relative_to(root) for path in files}
    if taken := [target for target in targets.values() if target.exists()]:
        raise InputError(f"{taken[0]} exists, so nothing was copied. Name an empty folder.")
    blank = _builder("execute").blank_solutions if options.no_solutions else None
    for path, target in targets.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    if blank:
        for script in paths.chapters(options.folder):
            blank(script)
    print(f"The notebooks are in {options.folder / 'notebooks'}")


def _record(options: argparse.Namespace) -> None:
    from tokenlaws_book import profiles  # the other commands should not wait for it

    parameters = {name: profiles.parse(value) for name, value in options.p}
    for script in paths.chapters(_root(), options.chapter):
        print(f"{script.stem}: recording", flush=True)
        _builder("record").record(script.stem, parameters)


def _sync(_: argparse.Namespace) -> None:
    for script in paths.chapters(Path.cwd()):
        _builder("execute").sync(script)
    if Path("helpers", "tokenlaws").is_dir():  # the README of a copy of the book is its reader's
        readme = Path("README.md")
        readme.write_text(_builder("findings").readme(readme), encoding="utf-8")
