"""``tokenlaws emulate`` and ``report --reference``, on a writer whose temperature is known."""

import re
import shlex
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import servers
import tiny
from servers import asked, completion, obedient, people, rejection

from tokenlaws import cli
from tokenlaws.models.served import Journal, _client

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:The pairs ran out")]
ASK = ["--instruction", "Go on: {opening}"]


@pytest.fixture
def server(cache, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_client, "WAITS", [0])
    pd.DataFrame({"id": range(150), "body": people(150)}).to_csv("human.csv", index=False)
    with servers.serve() as running:
        running.flags = ["emulate", "human.csv", "--model", "m", "--server", running.url]
        yield running


def command(capsys, *arguments):
    status = cli.main(list(map(str, arguments)))
    return status, *capsys.readouterr()


def test_the_command_finds_the_temperature_at_which_the_humans_wrote(server, tmp_path, capsys):
    flags = [*server.flags, *ASK, "-o", "out", "--export", "tables", "--temperature"]
    status, said, notes = command(capsys, *flags, 1.2, 0.7, 0.95)
    assert status == 0, notes
    assert f"Making {3 * 100 + 6} requests" in notes and len(server.seen) == 306
    line, place = said.splitlines()
    assert line.startswith("The closest setting is temperature 0.95")
    low, high = map(
        float, re.search(r"temperature of about .*?interval: (\S+) to (\S+)\)", line).groups()
    )
    assert 0.85 < low <= 0.9 <= high < 0.95
    assert place == "The report is in out/report.html"
    names = ["human", *(f"temperature-{t}" for t in (0.7, 0.95, 1.2))]
    files = [f"out/{name}.parquet" for name in names]
    assert [len(pd.read_parquet(file).text) for file in files] == [100] * 4
    assert pd.read_csv("tables/closest.csv").best.tolist() == [0.95]
    page = (tmp_path / "out/report.html").read_text()
    assert "Does <bdi>m</bdi> write like a person?" in page and "own defaults" in page
    assert line in command(capsys, "report", *files[::-1], "--reference", "human")[1]

    _, said, notes = command(capsys, *flags, 0.7)
    assert "Making 0 requests" in notes and len(server.seen) == 306
    assert "does not reach the reference: every setting uses fewer" in said
    assert len(list((tmp_path / "out").glob("*.parquet"))) == 2


def test_what_became_of_the_replies_is_counted(server, tmp_path, capsys):
    odd = [("", {})] * 3 + [
        (None, {"refusal": "No"}),
        ("I'm sorry, but I can't help with that.", {}),
    ]
    odd += [("<think>Hm", {}), ("<think>Hm</think>A b c", {"finish": "length"}), ("a b " * 30, {})]

    def answer(body):
        if not odd or not asked(body).startswith("Go on"):
            return obedient(body)
        text, fields = odd.pop()
        return completion(body, text, **fields)

    server.answer = answer
    flags = ["--temperature", 1, "--concurrency", 1, "-o", "out", "--export", "tables"]
    notes = command(capsys, *server.flags, "--instruction", "Go on <script>{opening}", *flags)[2]
    counts = pd.read_csv("tables/replies.csv").iloc[0, 1:].to_dict()
    fates = {"refused": 2, "empty": 3, "reasoned": 2, "reasoning": 1, "cut_off": 1, "loops": 1}
    assert (
        counts
        == {"replies": 100, "failed": 0, "preamble": 0, "echo": 0, "shared_opening": 0} | fates
    )
    assert "Of 100 replies, we found 2 refused, 3 empty, 1 nothing but reasoning" in notes
    assert "<script>" not in (tmp_path / "out/report.html").read_text()


def test_a_model_that_refuses_everything_still_gets_a_page(server, tmp_path, capsys):
    server.answer = lambda b: (
        completion(b, "", refusal="No") if "Go on" in asked(b) else obedient(b)
    )
    status, said, notes = command(capsys, *server.flags, *ASK, "--limit", 30, "-o", "out")
    assert status == 0, notes
    assert said.startswith("There is no closest setting") and "120 refused" in notes
    assert "The replies" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--limit", 5], "is too small"),
        (["--column", "bodies"], "body"),
        (["--temperature", -1], "--temperature must be"),
        (["--temperature", *range(13)], "--temperature takes up to 12"),
        (["--words", "lots"], "--words must be a count"),
        (["--top-p", 2], "--top-p must be"),
        (["--extra-body", "{a}"], "--extra-body is not JSON"),
        (["--precision", "int16"], "--precision is in the wrong place"),
        (["--top-k", 5, "--extra-body", '{"top_k": 0}'], "must not set 'top_k'"),
        (["--api-key-env", "NOT_SET_ANYWHERE"], "--api-key-env takes the variable's name"),
        (["--instruction", "Write"], "An instruction needs .opening."),
        (["--rule", "word"], "Did you mean 'words'"),
        (["-o", "human.csv"], "human.csv is not a folder"),
        (["-o", "mine"], "report.html exists.*--force"),
        (["--export", "mine"], "methods.txt exists.*--force"),
        (["--model", "claude-haiku-4-5", "--temperature", 1.2], "above 1 as 1"),
    ],
)
def test_mistakes_cost_no_request(server, tmp_path, capsys, flags, message):
    (tmp_path / "mine").mkdir()
    for name in ("report.html", "methods.txt"):
        (tmp_path / "mine" / name).write_text("mine")
    status, _, notes = command(capsys, *server.flags, "-o", "out", *flags)
    assert status == 1 and re.search(message, notes.splitlines()[-1])
    assert server.seen == [] and not (tmp_path / "out").exists()


SMALL = ["--temperature", 1, "--limit", 30, "-o", "out"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_another_experiment_is_replaced_only_by_force(server, tmp_path, capsys):
    assert command(capsys, *server.flags, *SMALL)[0] == 0
    before, server.seen = contents(tmp_path / "out"), []
    (tmp_path / "other.txt").write_text("\n".join(people(30, seed=1)))
    other_corpus = ["emulate", "other.txt", *server.flags[2:]]
    for flags in ([*server.flags, "--model", "another"], other_corpus):
        status, _, notes = command(capsys, *flags, *SMALL)
        assert status == 1 and "comes from another" in notes and "--force" in notes
    assert server.seen == [] and contents(tmp_path / "out") == before
    assert command(capsys, *server.flags, *SMALL, "--limit", 35)[0] == 0
    assert len(server.seen) == 5
    assert command(capsys, *other_corpus, *SMALL, "--force")[0] == 0
    assert set(pd.read_parquet("out/human.parquet").text) == set(people(30, seed=1))


def test_a_run_that_fails_leaves_the_earlier_one_whole(server, tmp_path, capsys, monkeypatch):
    assert command(capsys, *server.flags, *SMALL)[0] == 0
    before = contents(tmp_path / "out")
    server.answer = lambda _: rejection(402, "No credit")
    assert command(capsys, *server.flags, *SMALL, "--temperature", 0.5)[0] == 1
    assert contents(tmp_path / "out") == before

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    server.answer = obedient
    monkeypatch.setattr("tokenlaws.likeness.distance", interrupt)
    assert command(capsys, *server.flags, *SMALL, "--temperature", 0.5)[0] == 130
    assert contents(tmp_path / "out") == before


def test_a_page_without_samples_can_be_passed_on(server, tmp_path, capsys):
    (source := tmp_path / "human.csv").chmod(0o600)
    rejected = " ".join(people(1)[0].split()[:5])
    server.answer = lambda b: rejection(400, asked(b)) if rejected in asked(b) else obedient(b)
    flags = ["emulate", source, *server.flags[2:], *ASK, "--extra-body", '{"user": "hush-hush"}']
    flags += ["--temperature", 1, "--limit", 150, "-o", tmp_path / "out", "--no-samples"]
    flags += ["--export", tmp_path / "out/tables"]
    status, _, notes = command(capsys, *flags)
    assert status == 0 and rejected in notes
    page = (tmp_path / "out/report.html").read_text()
    for private in (tmp_path.name, "127.0.0.1", "hush-hush", rejected):
        assert private not in page
    assert not any(path.stat().st_mode & 0o077 for path in (tmp_path / "out").rglob("[!.]*.*"))


def test_the_page_states_only_what_was_sent(server, tmp_path, capsys):
    def ollama_without_seeds(body):
        if "seed" in body:
            return rejection(400, "Unknown name seed")
        return obedient(body) | {"system_fingerprint": "fp_ollama"}

    server.answer = ollama_without_seeds
    flags = [*ASK, "--extra-body", '{"top_p": 0.83}', "--export", "tables"]
    assert command(capsys, *server.flags, *SMALL, *flags)[0] == 0
    assert "top-k, which is 40" in (tmp_path / "out/report.html").read_text()
    methods = (tmp_path / "tables/methods.txt").read_text()
    assert re.search("top.p 0.83", methods) and not re.search("top.k 0|min.p", methods)


def test_the_default_temperatures_end_where_the_model_does_and_gain_the_crossing(server, capsys):
    flags = [*server.flags, *ASK, "--model", "claude-haiku-4-5", "--limit", 30, "-o", "out"]
    _, said, notes = command(capsys, *flags)
    (extra,) = {body["temperature"] for _, _, body in server.seen} - {0, 0.6, 0.8, 1}
    assert extra == pytest.approx(0.9, abs=0.03) and f"is temperature {extra}, and there" in said
    assert notes.index("up to 30 requests") < notes.index("Making 96") and len(server.seen) == 126
    assert len(pd.read_parquet(f"out/temperature-{extra}.parquet")) == 30
    assert command(capsys, *flags)[1] == said and len(server.seen) == 126


def test_cleaning_the_text_does_not_pay_again_for_replies_of_format_1(
    server, tmp_path, capsys, root
):
    """The release 7f457a5 wrote the file, for these documents with their HTML."""
    shutil.copy(root / "tests/formats/replies-1.jsonl", Journal(server.url, "m").path)
    (tmp_path / "html.txt").write_text("\n".join(f"{doc}<br />The end." for doc in people(20)))
    flags = ["emulate", "html.txt", *server.flags[2:], *ASK, "--temperature", 0.8]
    for folder, more, has_html in (("clean", [], False), ("given", ["--as-given"], True)):
        status, _, notes = command(capsys, *flags, "-o", folder, *more)
        assert status == 0 and server.seen == [], notes
        assert set(pd.read_parquet(f"{folder}/human.parquet").text.str.contains("<br")) == {
            has_html
        }


def test_a_served_model_needs_neither_torch_nor_transformers(server):
    program = (
        "import sys; from tokenlaws import cli; status = cli.main(); "
        "sys.exit(status or any(name in sys.modules for name in ('torch', 'transformers')))"
    )
    flags = map(str, [*server.flags, *SMALL])
    subprocess.run([sys.executable, "-c", program, *flags], check=True)


def test_the_advice_for_a_server_that_does_not_sample_can_be_pasted(server, capsys):
    server.answer = lambda b: obedient(b if "generation_config" in b else b | {"temperature": 0})
    flags = [*server.flags, "--temperature", 1, "--limit", 30, "-o", "out"]
    advice = command(capsys, *flags)[2].rpartition("give ")[2].rstrip(".\n")
    assert command(capsys, *flags, *shlex.split(advice))[0] == 0


def test_a_local_model(cache, tmp_path, capsys, speeches):
    model = tiny.save(tmp_path / "tiny", speeches, "llama", chat=True)
    flags = ["--model", model, "--limit", 30, "--max-tokens", 48, "-o", tmp_path / "out"]
    status, said, notes = command(capsys, "emulate", "sotu", *flags, "--temperature", 0.5, 2)
    assert status == 0, notes
    assert "has a chat template" in notes and "--instruction 'Write" in notes
    assert len(said.splitlines()) == 2
    page = (tmp_path / "out/report.html").read_text()
    assert "Does <bdi>tiny</bdi> write" in page and "own defaults" not in page
    assert "bare opening words" in page
