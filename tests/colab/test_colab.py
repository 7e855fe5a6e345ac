"""Colab without Colab: its package versions, the notebooks' set-up cell, and the colab profiles.

The environment starts with what Colab has. The set-up cell installs this working tree into it from
a local git URL, and takes every other dependency at its lower bound. The Hub is a mock, whose data
sets hold State of the Union paragraphs and whose models are the real ones, but for SmolLM2 1.7B,
which its smallest sibling stands in for.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import hub
import huggingface_hub
import nbformat
import papermill
import pins
import pytest
import servers

from tokenlaws import corpora
from tokenlaws_book import paths, records
from tokenlaws_book import profiles as _profiles

CHAPTERS = paths.chapters(pins.ROOT)
TORCH = os.environ.get("COLAB_TORCH") or pins.TESTED["torch"]
MODELS = {
    "EleutherAI/gpt-neo-125m": ["*.json", "*.txt", "model.safetensors"],
    "openai-community/gpt2": ["*.json", "*.txt", "model.safetensors"],
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": ["*.json", "*.txt", "model.safetensors"],
}


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def installed(python):
    return pins.versions(run(python, "-m", "pip", "list", "--format=freeze").splitlines())


def snapshot(folder):
    """The working tree, uncommitted changes included, as a git repository."""
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=pins.ROOT)
    for name in (name for name in listed.split("\0") if (pins.ROOT / name).is_file()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(pins.ROOT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "Snapshot"]):
        run("git", *arguments, cwd=folder)
    return f"file://localhost{folder.as_posix()}"


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """A folder with Colab's environment and a kernel for it. ``stub`` makes it look like Colab."""
    folder = tmp_path_factory.mktemp("colab")
    python = folder / "venv/bin/python"
    (folder / "stub/google/colab").mkdir(parents=True)
    (folder / "stub/google/colab/__init__.py").touch()
    command = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel = {"argv": command, "language": "python", "display_name": "Colab"}
    (folder / "kernels/colab").mkdir(parents=True)
    (folder / "kernels/colab/kernel.json").write_text(json.dumps(kernel))
    floors = (f"{n}=={v}\n" for n, v in pins.LOWEST.items() if n not in {*pins.COLAB, "torch"})
    (folder / "floors.txt").write_text("".join(floors))
    with pytest.MonkeyPatch.context() as patch:
        for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):  # only what is used gets compiled
            patch.delenv(name, raising=False)
        patch.setenv("JUPYTER_PATH", str(folder))
        patch.setenv("PIP_CONSTRAINT", str(folder / "floors.txt"))
        run(os.environ.get("COLAB_PYTHON") or sys.executable, "-m", "venv", folder / "venv")
        wanted = ["-r", Path(__file__).with_name("versions.txt"), f"torch=={TORCH}"]
        run(python, "-m", "pip", "install", "--no-compile", *wanted)
        yield folder


def execute(machine, book, name, parameters=None):
    out = machine / f"{name}.ipynb"
    how = {"kernel_name": "colab", "cwd": machine, "progress_bar": False, "start_timeout": 600}
    papermill.execute_notebook(book, out, parameters, request_save_on_cell_execute=False, **how)
    return out


def set_up(machine, address):
    """Run a chapter's own set-up cell, and import the package in the same kernel."""
    book = nbformat.read(CHAPTERS[0].with_suffix(".ipynb"), 4)
    cell = next(cell for cell in book.cells if cell.cell_type == "code")
    first, last = map(
        nbformat.v4.new_code_cell, ["import google.colab", "import tokenlaws_book.lesson"]
    )
    book.cells = [first, cell, last]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(machine / "stub"))
        patch.setenv("TOKENLAWS_REPOSITORY", address)
        execute(machine, book, "set-up")


@pytest.fixture(scope="module")
def versions(machine):
    """What was installed before the set-up cell, and after it."""
    before = installed(machine / "venv/bin/python")
    set_up(machine, snapshot(machine / "repository"))
    return before, installed(machine / "venv/bin/python")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    repositories = hub.data_sets(tmp_path_factory.mktemp("hub"), corpora.load("sotu", 4000))
    for name, files in MODELS.items():
        folder = huggingface_hub.snapshot_download(
            name.replace("1.7B", "135M"), allow_patterns=files, ignore_patterns="*/*"
        )
        repositories[name] = Path(folder)
    with hub.serve(repositories) as server:
        yield server


def tiny(known):
    """The ci profile's value for every size. The colab profile keeps its corpora and arms."""

    def is_size(value):
        values = value if isinstance(value, list) else [value]
        return all(one is None or type(one) in (int, float) for one in values)

    small, colab = (known["quick"] | known[name] for name in ("ci", "colab"))
    return {name: small[name] for name in colab if is_size(colab[name]) and is_size(small[name])}


def test_a_failed_install_shows_what_pip_said(machine):
    with pytest.raises(papermill.PapermillExecutionError, match="(?s)did not install.*git clone"):
        set_up(machine, f"file://localhost{machine}/missing")


def test_the_install_replaces_nothing_that_colab_has(versions):
    before, after = versions
    assert before.items() >= pins.COLAB.items() and "tokenlaws" in after.keys() - before.keys()
    assert {name for name in (*pins.COLAB, "torch") if after[name] != before[name]} == set()


def test_the_chapters_run_at_every_lower_bound(versions):
    assert {name for name, low in pins.LOWEST.items() if versions[1][name] != low} <= {"torch"}


@pytest.mark.parametrize("script", CHAPTERS, ids=lambda path: path.stem)
def test_the_colab_profile_runs_to_its_end(script, machine, versions, server, monkeypatch):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    sizes = tiny(_profiles.read(paths.profile(pins.ROOT, script.stem)))
    out = execute(machine, script.with_suffix(".ipynb"), script.stem, sizes | {"profile": "colab"})
    run = records.read(out)
    assert run.about["versions"]["pandas"] == str(pins.COLAB["pandas"])
    assert any("(Hub " in label for label in run.about["corpora"])
    outputs = nbformat.read(out, 4).cells[-1].outputs
    figures = [output.metadata for output in outputs if "image/png" in output.get("data", {})]
    assert figures and all(figure["image/png"]["alt"] for figure in figures)
    # datasets 4.0 looks for a loading script, in order to refuse it.
    asked = [path for path in server.requests if not path.startswith("/datasets/")]
    assert [path for path in asked if "kernels" in path or path.endswith(".py")] == []


def test_the_plain_install_runs_the_commands_without_torch(tmp_path, speeches, monkeypatch):
    for name in ("PYTHONPATH", "PIP_CONSTRAINT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    run(sys.executable, "-m", "venv", "venv")
    pinned = ["-c", pins.ROOT / "constraints.txt"]
    run("venv/bin/pip", "install", "--no-compile", *pinned, pins.ROOT)
    assert not {"torch", "transformers", "ipython"} & installed("venv/bin/python").keys()
    Path("mine.txt").write_text("\n".join(speeches), encoding="utf-8")
    command = ["venv/bin/tokenlaws", "emulate", "mine.txt", "--limit", "30", "-o", "out"]
    run(command[0], "report", "mine.txt", "-o", "report.html")
    run(command[0], "tokenizer", "mine.txt", "--size", "500", "-o", "tokeniser")
    with servers.serve() as server:
        run(*command, "--model", "any", "--server", server.url, "--temperature", "0.9")
    command[-1] = "local"
    local = subprocess.run([*command, "--model", "any"], capture_output=True, text=True)
    assert local.stderr.splitlines()[-1].endswith('Run: pip install "tokenlaws[models]"')
    build = subprocess.run([command[0], "build"], capture_output=True, text=True)
    assert build.stderr.count("\n") == 1 and "tokenlaws[book]" in build.stderr
