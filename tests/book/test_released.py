"""What people keep from a release still works: its notebooks, unedited, and its public names."""

import inspect
import io
import json
import os
import re
import subprocess
import sys
import tarfile
from importlib import import_module
from pathlib import Path

import nbformat
import pytest

from tokenlaws_book import batch, records, released

ROOT = Path(__file__).parents[2]
CHAPTERS = {"9a0f641": 8, "1d7d8b3": 10}
NOTEBOOKS = [(commit, n + 1) for commit, count in CHAPTERS.items() for n in range(count)]
SIGNATURES = """
import importlib, inspect, json, sys

def parameters(thing):
    return [(p.name, p.kind.name) for p in inspect.signature(thing).parameters.values()]

found = {}
for path in sys.argv[1:]:
    module = importlib.import_module(path)
    for name, thing in vars(module).items():
        own = getattr(thing, "__module__", None) == path
        if name in getattr(module, "__all__", [name] if own and name[0] != "_" else []):
            found[f"{path}:{name}"] = parameters(thing) if callable(thing) else None
            for part, member in vars(thing).items() if inspect.isclass(thing) else ():
                if part[0] != "_" and not inspect.isdatadescriptor(member):
                    plain = inspect.isfunction(member)
                    found[f"{path}:{name}.{part}"] = parameters(member) if plain else None
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Each release's files, from git."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout, so the releases are not at hand")
    folder = tmp_path_factory.mktemp("releases")
    for commit in CHAPTERS:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder / commit, filter="data")
        assert len(list((folder / commit).glob("notebooks/*.ipynb"))) == CHAPTERS[commit]
    return folder


@pytest.mark.parametrize(("commit", "number"), NOTEBOOKS)
def test_a_saved_notebook_runs_on_its_own(sources, tmp_path, commit, number):
    (path,) = (sources / commit).glob(f"notebooks/{number:02}_*.ipynb")
    batch.execute(nbformat.read(path, 4), tmp_path / "out.ipynb", {"profile": "ci"}, cwd=tmp_path)
    run = records.read(tmp_path / "out.ipynb")
    assert run.about["chapter"] == path.stem and run.numbers and run.tables


@pytest.mark.parametrize("commit", CHAPTERS)
def test_an_edition_is_the_releases_records_and_profiles(sources, commit):
    def files(folder):
        return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}

    for part, was in (("recorded", "helpers/tokenlaws"), ("profiles", "notebooks")):
        assert files(released.EDITIONS / commit / part) == files(sources / commit / was / part)


def accepts(thing, before):
    """Whether each old argument is still taken by its name and in its place, and no more needed."""
    now = inspect.signature(thing).parameters
    placed = [name for name, kind in before if kind == "POSITIONAL_OR_KEYWORD"]
    named = {name for name, kind in before if not kind.startswith("VAR_")}
    needed = {n for n, p in now.items() if p.default is p.empty and p.kind.name[:4] != "VAR_"}
    takes_any = any(p.kind == p.VAR_KEYWORD for p in now.values())
    return list(now)[: len(placed)] == placed and needed <= named and (takes_any or named <= {*now})


def test_a_changed_signature_is_seen():
    before = [("a", "POSITIONAL_OR_KEYWORD"), ("b", "KEYWORD_ONLY")]
    assert accepts(lambda a, c=1, *, b=2: 0, before)
    for changed in (lambda x, *, b: 0, lambda a: 0, lambda a, c, *, b: 0):
        assert not accepts(changed, before)


@pytest.mark.parametrize("commit", CHAPTERS)
def test_every_name_on_a_released_api_page_takes_its_arguments(sources, commit):
    modules = re.findall(r"automodule:: (\S+)", (sources / commit / "book/api.md").read_text())
    environment = os.environ | {"PYTHONPATH": str(sources / commit / "helpers")}
    listed = subprocess.check_output([sys.executable, "-c", SIGNATURES, *modules], env=environment)
    broken = []
    for place, before in json.loads(listed).items():
        path, name = place.split(":")
        thing = import_module(path)
        for part in name.split("."):
            thing = getattr(thing, part, ...)
        if thing is ... or (before is not None and not accepts(thing, before)):
            broken.append(place)
    assert len(listed) > 5000 and broken == []


def test_an_old_path_gives_the_very_module():
    from tokenlaws import comparison, tokenisers
    from tokenlaws import records as old
    from tokenlaws.studies import comparison as study
    from tokenlaws.studies.tokenisation import fit

    assert old is records and study is comparison and fit is tokenisers.fit
    with pytest.raises(ModuleNotFoundError):
        import_module("tokenlaws.studies.nothing")
