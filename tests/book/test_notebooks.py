"""The lessons as files: their cells, their profiles, and what a reader sees of their code."""

import ast
import builtins
import dataclasses
import re
import symtable
import sys

import nbformat
import pytest

from tokenlaws_book import claims, exhibits, experiments, paths, profiles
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
    return [(cell, tags) for cell, tags in code(script) if tags <= {"solution"}]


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
def test_the_parameters_are_the_experiments_settings_with_defaults_in_the_profiles(script):
    (cell,) = (cell for cell, tags in code(script) if "parameters" in tags)
    values = {n.targets[0].id: ast.literal_eval(n.value) for n in ast.parse(cell.source).body}
    assert list(known(script)) == ["quick", "ci", "recorded", "colab", "paper"]
    names = {field.name for field in dataclasses.fields(experiments.settings(script.stem))}
    assert values == dict.fromkeys(names, ...) | {"profile": "quick"}
    for name, chosen in known(script).items():
        assert vars(experiments.settings(script.stem, name)).items() >= chosen.items()


@each_chapter
def test_there_is_little_to_fold(script):
    folded = [(cell, tags) for cell, tags in code(script) if tags]
    assert [tags for _, tags in folded[:3]] == [{"install"}, {"parameters"}, {"begin"}]
    assert code(script)[-1][1] == {"experiment"} and length(code(script)[-1][0]) == 1
    for cell, tags in folded[3:-1]:
        assert tags in ({"solution"}, {"recorded"}, {"begin"})
        assert "solution" in tags or re.fullmatch(r"# @title .*\n.*chapter\.\w+\(.*\)", cell.source)
    for cell, _ in folded[:-1]:
        assert cell.source.startswith("# @title "), cell.source
        assert cell.metadata.cellView == "form" and cell.metadata.jupyter["source_hidden"]


@each_chapter
def test_taught_code_stands_alone_in_short_cells(script):
    seen = set(dir(builtins))
    for cell, tags in taught(script):
        made, used = globals_of(cell.source)
        assert used <= seen | made and "chapter" not in made, cell.source
        seen |= set() if tags else made  # nothing leans on a solution, which a teacher may remove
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
    every = exhibits.of(script.stem)
    assert {name for name, one in every.items() if one.finding or not one.live} <= shown <= {*every}
    assert "```" not in evidence(script)


@each_chapter
def test_each_claim_stands_on_its_evidence_page_before_an_exhibit(script):
    table = claims.table()
    own = table.id[table.link.str.contains(script.stem)]
    assert sorted(re.findall(r"(?m)^% claim: (\w+)\n\n% show: ", evidence(script))) == sorted(own)


def test_the_two_transformer_chapters_train_the_same_models():
    four, five = map(known, CHAPTERS[3:5])
    shared = (set(four["quick"]) & set(five["quick"])) - {"held_out"}
    for name in four:
        first, second = (both["quick"] | both[name] for both in (four, five))
        assert {key for key in shared if first[key] != second[key]} == set(), name
