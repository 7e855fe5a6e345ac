"""The lessons as files: their cells, their profiles, and what a reader sees of their code."""

import ast
import builtins
import re
import symtable
import sys

import nbformat
import papermill
import pytest

from tokenlaws_book import claims, experiments, paths, profiles, text
from tokenlaws_book.build import execute

CHAPTERS = paths.chapters(paths.sources())
each_chapter = pytest.mark.parametrize("script", CHAPTERS, ids=lambda path: path.stem)
ALLOWED = {"tokenlaws", "numpy", "pandas", "matplotlib", "sympy", *sys.stdlib_module_names}


def known(script):
    return profiles.read(paths.profile(paths.sources(), script.stem))


def code(script):
    cells = execute.notebook(script).cells
    return [(cell, execute.tags(cell)) for cell in cells if cell.cell_type == "code"]


def taught(script):
    """The cells that the site shows, solutions included."""
    cells = [(cell, tags) for cell, tags in code(script) if tags <= {"solution", "parameters"}]
    for cell, _ in cells:
        cell.source = cell.source.partition("\n\n# For the experiment")[0]
    return cells


def length(cell):
    return sum(line.strip()[:1] not in "#" for line in cell.source.splitlines())


def globals_of(source):
    """The global names that a cell sets, and those that it reads."""
    top = symtable.symtable(source, "cell", "exec")
    made = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    scopes, used = [top], set()
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        used |= {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
    return made, used


def evidence(script):
    return (paths.sources() / f"book/evidence/{script.stem}.md").read_text(encoding="utf-8")


@each_chapter
def test_the_committed_notebook_is_in_step(script):
    assert nbformat.read(script.with_suffix(".ipynb"), 4) == execute.notebook(script), "make sync"
    assert execute.addressed(script) == script.read_text(encoding="utf-8"), "make sync"
    assert "google.colab" in code(script)[0][0].source


@each_chapter
def test_the_parameters_cell_has_every_default_and_papermill_can_list_them(script):
    found = papermill.inspect_notebook(str(script.with_suffix(".ipynb")))
    values = {name: ast.literal_eval(one["default"]) for name, one in found.items()}
    common = {"profile": "quick", "reading": {}, "column": None, "run_experiment": True}
    assert values == common | known(script)["quick"]
    assert list(known(script)) == ["quick", "ci", "recorded", "colab", "paper"]
    for name, chosen in known(script).items():
        assert vars(experiments.settings(script.stem, name)).items() >= chosen.items()


@each_chapter
def test_the_lesson_uses_the_parameters_that_it_shows_and_sets_none_again(script):
    cells = taught(script)
    (shown,) = (globals_of(cell.source)[0] for cell, tags in cells if "parameters" in tags)
    names = [globals_of(cell.source) for cell, tags in cells if "parameters" not in tags]
    assert {"corpus", "reading"} <= shown <= set().union(*(used for _, used in names))
    assert not shown & set().union(*(made for made, _ in names))


@each_chapter
def test_there_is_little_to_fold(script):
    tagged = [(cell, tags) for cell, tags in code(script) if tags]
    assert [tags for _, tags in tagged[:3]] == [{"install"}, {"parameters"}, {"begin"}]
    assert code(script)[-1][1] == {"experiment"} and length(code(script)[-1][0]) == 1
    for cell, tags in tagged[3:-1]:
        assert tags in ({"solution"}, {"recorded"})
        assert "solution" in tags or re.fullmatch(r"# @title .*\n.*chapter\.\w+\(.*\)", cell.source)
    for cell, _ in [tagged[0], *tagged[2:-1]]:
        assert cell.source.startswith("# @title "), cell.source
        assert cell.metadata.cellView == "form" and cell.metadata.jupyter["source_hidden"]


@each_chapter
def test_taught_code_stands_alone_in_short_cells(script):
    seen = set(dir(builtins))
    for cell, tags in taught(script):
        made, used = globals_of(cell.source)
        assert used <= seen | made and "chapter" not in made, cell.source
        seen |= set() if "solution" in tags else made  # a teacher may remove solutions
        assert length(cell) <= 15, cell.source
        for node in ast.walk(ast.parse(cell.source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or alias.name for alias in node.names]
                assert {name.partition(".")[0] for name in names} <= ALLOWED, cell.source


@each_chapter
def test_a_figure_has_a_caption_and_alt_text(script):
    drawing = [cell for cell, _ in taught(script) if "plt.show()" in cell.source]
    assert drawing and all(cell.metadata.caption and cell.metadata.alt for cell in drawing)


@each_chapter
def test_a_lesson_ends_on_its_take_aways_its_exercises_and_its_experiment(script):
    prose = "\n".join(c.source for c in execute.notebook(script).cells if c.cell_type == "markdown")
    headings = [line for line in prose.splitlines() if line.startswith("## ")]
    assert headings[-3:] == ["## What to take away", "## Exercises", "## Run the whole experiment"]
    assert f"../book/evidence/{script.stem}.md" in prose
    assert f"papermill notebooks/{script.stem}.ipynb" in prose


@each_chapter
def test_every_exhibit_that_is_named_exists_and_every_recorded_one_is_shown(script):
    calls = re.findall(r"chapter\.show(\(.*\))", script.read_text(encoding="utf-8"))
    shown = {name for call in calls for name in re.findall(r'"(.*?)"', call)}
    shown |= set(re.findall(r"(?m)^% show: (\S+)$", evidence(script)))
    every = {name for name in text.of(script.stem) if not re.fullmatch(r"[BH]\d+|headline", name)}
    only_live = {name for name in every if text.of(script.stem)[name].setting("Live", False)}
    assert every - only_live <= shown <= every
    assert "```" not in evidence(script)


@each_chapter
def test_each_claim_stands_on_its_evidence_page_before_an_exhibit(script):
    own = [claim["id"] for claim in claims.of(script.stem)]
    assert sorted(re.findall(r"(?m)^% claim: (\w+)\n\n% show: ", evidence(script))) == sorted(own)


def test_the_two_transformer_chapters_train_the_same_models():
    four, five = map(known, CHAPTERS[3:5])
    shared = (set(four["quick"]) & set(five["quick"])) - {"held_out"}
    for name in four:
        first, second = (both["quick"] | both[name] for both in (four, five))
        assert {key for key in shared if first[key] != second[key]} == set(), name
