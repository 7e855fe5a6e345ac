"""Models behind a server: a mock for the faults, and a real ``transformers serve``."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import httpx2
import psutil
import pytest
import servers
import tiny
from servers import asked, completion, obedient, rejection

from tokenlaws import InputError, corpora
from tokenlaws.models.generation import Decoding, emulate, prompt
from tokenlaws.models.served import Journal, _client

DOCS, ASK, CHECKS = servers.people(12), "Go on: {opening}", 6
SAMPLE = {"generation_config": '{"do_sample": true, "top_k": 0}'}
MISTRAL = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
CHANNELS = (
    "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Yes"
)


@pytest.fixture
def server(cache, monkeypatch):
    monkeypatch.setattr(_client, "WAITS", (0,) * len(_client.WAITS))
    with servers.serve() as running:
        yield running


def run(server, docs=DOCS, decoding=None, model="m", **how):
    return emulate(docs, model, decoding, server=server.url, **{"instruction": ASK} | how)


def on_documents(answer):
    """A server that passes the check, and gives ``answer`` for the documents."""
    return lambda body: (answer if asked(body).startswith("Go on") else obedient)(body)


def on_document(number, answer):
    """A server that gives ``answer`` for one document, and obeys for everything else."""
    return lambda body: (answer if prompt(DOCS[number]) in asked(body) else obedient)(body)


def marked(**fields):
    """An obedient server whose answers have some more fields."""
    return lambda body: obedient(body) | fields


def test_a_chat_is_sent_what_is_stored_and_counted_first(server, capsys):
    said = []
    server.answer = lambda body: said.append(capsys.readouterr().err) or obedient(body)
    written = run(server, decoding=Decoding(0.7, 40, 0.9), extra_body={"min_p": 0}, shard_size=5)
    rows = written.table()
    assert said[0].startswith(f"Making {12 + CHECKS} requests to {server.url}")
    assert {path for path, _, _ in server.seen} == {"/v1/chat/completions"}
    sent = {asked(body): body for _, _, body in server.seen[CHECKS:]}
    assert list(map(json.loads, rows.request)) == [sent[f"Go on: {prompt(d)}"] for d in DOCS]
    first = json.loads(rows.request[0])
    assert [first[k] for k in ("temperature", "top_k", "top_p", "min_p")] == [0.7, 40, 0.9, 0]
    assert first["max_tokens"] == rows.budget[0] == 112  # 299 bytes, at three a token
    assert len({body["seed"] for body in sent.values()}) == 12
    assert list(written)[0] == " " + servers.write(0.7, first["seed"])
    assert rows.document.tolist() == list(range(12))
    assert len(corpora.load(written.shards)) == 12


def test_without_an_instruction_the_prompt_is_completed(server):
    rows = run(server, instruction=None, extra_body={"seed": None}).table()
    assert {path for path, _, _ in server.seen} == {"/v1/completions"}
    assert all(
        text.startswith(prompt(doc) + " ") for text, doc in zip(rows.text, DOCS, strict=True)
    )
    assert server.seen[-1][2].keys() == {"model", "prompt", "temperature", "max_tokens"}


def test_requests_run_at_once_up_to_the_limit(server):
    together, running, most = threading.Barrier(4, timeout=30), set(), []

    def answer(body):
        running.add(body["seed"])
        most.append(len(running))
        together.wait()
        running.discard(body["seed"])
        return obedient(body)

    server.answer = on_documents(answer)
    run(server, concurrency=4)
    assert max(most) == 4


def test_rate_limits_and_passing_failures_are_retried(server):
    aborted = completion({"messages": []}, "Half a", finish="abort")
    faults = [(429, {}, {"retry-after": 0}), (503, {}, {}), None, (500, "<html>", {}), aborted]
    faults.append({"error": {"code": 502, "message": "The provider is down"}})
    server.answer = on_documents(lambda body: faults.pop() if faults else obedient(body))
    assert all(len(text.split()) == 60 for text in run(server, concurrency=1))
    assert len(server.seen) == 12 + CHECKS + 6


@pytest.mark.parametrize(
    "fault", [rejection(402, "Pay"), rejection(429, "", code="insufficient_quota")]
)
def test_without_credit_the_run_stops_at_once_and_later_asks_only_for_the_rest(
    server, capsys, fault
):
    number = count()
    server.answer = on_documents(lambda body: obedient(body) if next(number) < 5 else fault)
    with pytest.raises(InputError, match="no credit left"):
        run(server, concurrency=1)
    assert len(server.seen) == CHECKS + 6
    server.answer, server.seen = obedient, []
    whole = list(run(server))
    assert len(server.seen) == 7
    assert "Making 7 requests" in capsys.readouterr().err
    assert list(run(server, DOCS[::-1])) == whole[::-1]
    assert len(server.seen) == 7
    assert list(run(server, seed=1)) != whole


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_run_that_is_ended_in_a_hung_request_keeps_what_it_paid_for(server, cache, ending):
    number, stuck, over = count(), threading.Event(), threading.Event()

    def answer(body):
        if next(number) < 7:
            return obedient(body)
        stuck.set()
        over.wait(120)

    server.answer = on_documents(answer)
    call = f"emulate({DOCS}, 'm', server={server.url!r}, instruction={ASK!r}, concurrency=1)"
    program = f"""
import signal; signal.signal(signal.SIGINT, signal.default_int_handler)
from tokenlaws.models.generation import emulate; {call}"""
    with subprocess.Popen([sys.executable, "-c", program]) as process:
        reached = stuck.wait(120)
        process.send_signal(ending)
        try:
            process.wait(60)  # the request would hang for longer
        finally:
            over.set()
    assert reached
    [journal] = (cache / "replies").glob("*.jsonl")
    assert journal.stat().st_mode & 0o077 == 0
    lines = journal.read_bytes().split(b"\n")
    lines[-2] = lines[-2].replace(b'"text": " ', b'"text": "x')  # damaged
    journal.write_bytes(b"\n".join(lines)[:-9])  # and cut short
    server.answer, server.seen = obedient, []
    assert all(text.startswith(" ") for text in run(server))
    assert len(server.seen) == 12 - 5
    run(server)
    assert len(server.seen) == 12 - 5


def test_two_runs_at_once_pay_once(server):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: list(run(server, concurrency=1)), range(2))
    assert first == second and len(server.seen) == 12 + CHECKS


def test_a_larger_sample_pays_only_for_the_new_documents(server):
    assert list(run(server, DOCS[:9])) == list(run(server))[:9]
    assert len(server.seen) == 12 + CHECKS


def test_a_hung_request_is_not_repeated_and_does_not_block_the_run(server, monkeypatch):
    monkeypatch.setattr(_client, "PATIENCE", 3)
    over = threading.Event()
    server.answer = on_document(4, lambda _: over.wait(60) and None)
    with pytest.warns(UserWarning, match="number 4 .*timed out"):
        run(server)
    over.set()
    assert sum(prompt(DOCS[4]) in asked(body) for _, _, body in server.seen) == 1


@pytest.mark.filterwarnings("ignore:1 of 7 documents were refused")
def test_replies_of_format_1_are_not_paid_for_again(server, root):
    """The file was written by the release 7f457a5, from these same calls."""
    path = Journal(server.url, "m").path
    shutil.copy(root / "tests/formats/replies-1.jsonl", path)
    kinds = ["complete", "long", "declined", "thinking", "error", "abort", "hidden"]
    docs = [f"{kind} two three four five six" for kind in kinds]
    how = {"instruction": None, "extra_body": {"min_p": 0, "seed": None}, "max_tokens": 12}
    rows = run(server, docs[:2], Decoding(0.7, 40, 0.9), seed=3, **how).table()
    assert rows.stop.tolist() == ["end_of_text", "truncated"]
    limit = {"max_tokens": None, "max_completion_tokens": 4000}
    assert list(run(server, docs[:1], extra_body=limit)) == ["A stored reply."]
    assert server.seen == []

    for _ in range(2):
        written = run(server, docs, Decoding(0.8), concurrency=1)
        assert list(written)[:4] == ["A stored reply.", "A stored", "", "A stored reply."]
        assert [asked(body).split()[2] for _, _, body in server.seen] == kinds[4:]
    assert written.table().stop.tolist()[1:] == ["budget", "refusal", *["end_of_text"] * 4]
    # The experiment goes on as it began, so that old and new replies are alike.
    assert {body["top_p"] for _, _, body in server.seen} == {1}
    assert server.seen[-1][2]["max_tokens"] == 1024
    path.write_text('{"format": 3}')
    with pytest.raises(InputError, match="newer tokenlaws"):
        run(server)


def test_a_server_that_does_not_sample_is_stopped_until_it_does(server):
    server.answer = lambda body: obedient(body | {"temperature": 0})
    with pytest.raises(InputError, match="does not sample.*do_sample"):
        run(server)
    assert len(server.seen) == CHECKS
    assert len(run(server, decoding=Decoding(0)).table()) == 12
    server.answer = obedient
    assert run(server).settings["sampling"] == "on"


def test_a_server_with_a_temperature_of_its_own_is_doubted(server):
    server.answer = lambda body: obedient(body | {"temperature": 0.8})
    with pytest.warns(UserWarning, match="may ignore the temperature"):
        run(server)


@pytest.mark.filterwarnings("ignore:In 1 of the documents", "ignore:1 of 1 documents")
@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        ("Half", {"finish": "length"}, ("Half", "budget", False)),
        (None, {}, ("", "end_of_text", False)),
        (None, {"refusal": "No."}, ("", "refusal", False)),
        ("Som", {"finish": "content_filter"}, ("", "refusal", False)),
        ("<think>Hm.</think>\n\nYes", {}, ("Yes", "end_of_text", True)),
        ("Hm.\n</think>\nYes", {}, ("Yes", "end_of_text", True)),
        ("End with </think> there", {}, ("End with </think> there", "end_of_text", False)),
        ("<thinking>Hm.</thinking>Yes", {}, ("Yes", "end_of_text", True)),
        (CHANNELS, {}, ("Yes", "end_of_text", True)),
        ([MISTRAL, {"type": "text", "text": "Yes"}], {}, ("Yes", "end_of_text", True)),
        (None, {"finish": "length"}, ("", "reasoning", True)),
        ("<think>\n</think>Yes", {}, ("Yes", "end_of_text", False)),
        ("Tag <think>x</think>", {}, ("Tag <think>x</think>", "end_of_text", False)),
        ("<think>Hm", {"finish": "length"}, ("", "reasoning", True)),
        ("Yes", {"reasoning": "Hm."}, ("Yes", "end_of_text", True)),
        ("", {"reasoning_content": "Hm."}, ("", "reasoning", True)),
        (
            "",
            {"usage": {"completion_tokens_details": {"reasoning_tokens": 9}}},
            ("", "reasoning", True),
        ),
        ([{"type": "text", "text": "cut \ud83d"}], {}, ("cut ?", "end_of_text", False)),
    ],
)
def test_each_kind_of_reply(server, text, fields, expected):
    server.answer = on_documents(lambda body: completion(body, text, **fields))
    [row] = run(server, DOCS[:1]).table().itertuples()
    assert (row.text, row.stop, row.reasoned) == expected


@pytest.mark.parametrize(
    "answer",
    [
        rejection(400, "Filtered", code="content_filter"),
        rejection(400, "Invalid prompt", code="invalid_prompt"),
        rejection(403, "Your input was flagged", code=403, metadata={"reasons": ["violence"]}),
        {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT", "index": 0}]},
    ],
)
def test_a_rejected_document_is_named_and_never_sent_again(server, answer):
    server.answer = on_document(7, lambda _: answer)
    for _ in range(2):
        with pytest.warns(UserWarning, match=f"1 of 12 .* refused.* 7 .'{prompt(DOCS[7])}'"):
            rows = run(server).table()
    assert rows.stop.tolist() == ["end_of_text"] * 7 + ["refusal"] + ["end_of_text"] * 4
    assert sum(prompt(DOCS[7]) in asked(body) for _, _, body in server.seen) == 1


@pytest.mark.parametrize("status", [400, 403])
def test_a_server_that_begins_to_reject_everything_leaves_no_document_refused(server, status):
    number = count()
    fault = rejection(status, "Limit exceeded")
    server.answer = lambda body: obedient(body) if next(number) < CHECKS + 5 else fault
    with pytest.raises(InputError, match="Limit exceeded"):
        run(server)
    server.answer, server.seen = obedient, []
    assert set(run(server).table().stop) == {"end_of_text"} and len(server.seen) == 7


@pytest.mark.parametrize("finish", ["error", "abort"])
def test_only_a_failed_reply_is_asked_for_again(server, finish):
    server.answer = on_document(2, lambda body: completion(body, "Half a", finish))
    with pytest.warns(UserWarning, match="1 of 12 documents failed.* number 2 "):
        row = run(server).table().loc[2]
    assert (row.text, row.stop) == ("", "failed")
    server.answer, server.seen = obedient, []
    assert set(run(server).table().stop) == {"end_of_text"} and len(server.seen) == 1


def test_a_run_in_which_most_requests_fail_stops(server):
    server.answer = on_documents(lambda body: completion(body, "", "error"))
    with pytest.raises(InputError, match="Most requests failed"):
        run(server, concurrency=1)


def thinks_unseen(tokens):
    """A model that charges some tokens of reasoning to the limit, and shows none."""
    return lambda b: obedient(b) if b["max_tokens"] > tokens else completion(b, None, "length")


@pytest.mark.parametrize(("in_check", "wasted"), [(True, 0), (False, 1)])
def test_hidden_reasoning_raises_the_budget(server, in_check, wasted):
    server.answer = thinks_unseen(500) if in_check else on_documents(thinks_unseen(500))
    for _ in range(2):
        assert all(run(server, concurrency=1))
        assert len(server.seen) == CHECKS + 12 + wasted


def test_hidden_reasoning_that_no_budget_holds_stops_the_run_early(server):
    server.answer = thinks_unseen(2000)
    for _ in range(2):
        with pytest.raises(InputError, match="spent all of its tokens on reasoning. Raise max_tok"):
            run(server, concurrency=1)
        assert len(server.seen) == CHECKS + 5
    assert all(run(server, max_tokens=4000))


@pytest.mark.parametrize("change", [{"model": "m-2"}, {"system_fingerprint": "b"}])
def test_a_model_that_changes_behind_its_name_is_not_mixed_in(server, change):
    first = {"model": "m-1", "system_fingerprint": "a"}
    server.answer = marked(**first)
    run(server)
    server.answer, server.seen = marked(**first | change), []
    for tries in (1, 2):
        with pytest.raises(InputError, match="has changed.* another seed"):
            run(server, decoding=Decoding(0.5), concurrency=1)
        assert len(server.seen) == tries
    run(server, seed=1)


@pytest.mark.parametrize(("model", "same_for"), [("m", 1), ("m-2024-08-06", CHECKS + 3)])
def test_a_service_with_many_machines_is_one_model(server, model, same_for):
    number = count()
    server.answer = lambda body: marked(model=model, system_fingerprint=next(number) // same_for)(
        body
    )
    assert all(run(server))


@pytest.mark.parametrize(
    ("refused", "message"),
    [
        ("top_p", "`top_p` must be > 0.0 and < 1.0"),
        ("seed", 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'),
        ("max_tokens", "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
    ],
)
def test_a_default_request_suits_a_strict_server(server, refused, message):
    server.answer = lambda body: rejection(400, message) if refused in body else obedient(body)
    written = run(server)
    assert all(written) and set(written.table().budget) <= {96, 112}
    assert refused not in json.loads(written.table().request[0])
    server.seen = []
    assert list(run(server)) == list(written) and server.seen == []


def test_a_model_that_takes_only_temperature_1(server):
    fault = rejection(400, "'temperature' does not support that. Only the default (1) does.")
    server.answer = lambda body: obedient(body) if body["temperature"] == 1 else fault
    assert all(run(server))
    with pytest.raises(InputError, match="no temperature but 1"):
        run(server, decoding=Decoding(0.6))


def test_llama_cpp_is_told_not_to_truncate(server):
    server.answer = marked(timings={"predicted_n": 32})
    run(server, decoding=Decoding(top_p=0.9))
    assert [server.seen[-1][2][name] for name in ("top_k", "top_p", "min_p")] == [0, 0.9, 0]


def test_vllm_is_told_not_to_truncate(server):
    server.answer = lambda body: {"choices": [obedient(body)["choices"][0] | {"stop_reason": None}]}
    run(server)
    assert [server.seen[-1][2][name] for name in ("top_k", "top_p")] == [-1, 1]


def test_settings_that_ollama_would_ignore(server):
    server.answer = marked(system_fingerprint="fp_ollama", usage={"prompt_tokens": 14})
    with pytest.raises(InputError, match="chat template"):
        run(server, instruction=None)
    with pytest.raises(InputError, match="would ignore top-k"):
        run(server, decoding=Decoding(top_k=10))
    assert len(server.seen) == 1 + CHECKS
    with pytest.warns(UserWarning, match="top-k, which is 40"):
        run(server)
    server.answer = marked(system_fingerprint="fp_ollama", usage={"prompt_tokens": 5})
    with pytest.warns(UserWarning, match="top-k, which is 40"):
        run(server, instruction=None)  # a base model has no template


def test_a_model_that_reasons_gets_the_whole_budget(server):
    def answer(body):
        return completion(body, "Yes", reasoning=servers.write(body["temperature"], body["seed"]))

    server.answer = answer
    assert set(run(server, max_tokens=900).table().budget) == {900}
    run(server, max_tokens=900)
    assert len(server.seen) == 12 + CHECKS


@pytest.fixture
def openai_variables(monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"secret-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-One: secret: 1\nX-Two: secret-2")


@pytest.mark.parametrize(
    ("address", "is_openai"),
    [
        ("https://api.openai.com/v1", True),
        ("https://eu.api.openai.com/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example.invalid/v1", False),
        ("https://example.invalid/api.openai.com/v1", False),
    ],
)
def test_openais_variables_go_to_openai_alone(
    cache, monkeypatch, openai_variables, address, is_openai
):
    seen = []

    def transport(_, request):
        """Stands in for the network, so no connection is made."""
        seen.append({value for value in request.headers.values() if "secret" in value})
        return httpx2.Response(200, json=obedient(json.loads(request.content)))

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", transport)
    monkeypatch.setattr(socket.socket, "connect", None)
    monkeypatch.setattr(socket, "getaddrinfo", None)
    emulate(DOCS[:1], "m", server=address)
    secrets = {
        "Bearer secret-API_KEY",
        "secret-ORG_ID",
        "secret-PROJECT_ID",
        "secret: 1",
        "secret-2",
    }
    assert seen == [secrets if is_openai else set()] * (CHECKS + 1)


def test_a_named_key_is_sent_and_never_stored_or_said(
    server, cache, monkeypatch, capsys, openai_variables
):
    server.answer = lambda _: rejection(401, "No key")
    with pytest.raises(InputError, match="as in api_key_env='MY_KEY'"):
        run(server)
    assert "Authorization" not in server.seen[0][1]
    monkeypatch.setenv("MY_KEY", key := "not/a+real-key")
    echo = f"{key}, Bearer%20{key}, Bearer%20not%2Fa%2Breal-key"
    server.answer, server.seen = on_document(0, lambda _: rejection(400, echo)), []
    with pytest.warns(UserWarning, match=r"\*\*\*, Bearer \*\*\*, Bearer \*\*\*"):
        run(server, api_key_env="MY_KEY")
    assert {headers["Authorization"] for _, headers, _ in server.seen} == {f"Bearer {key}"}
    assert not any("secret" in str(headers) for _, headers, _ in server.seen)
    server.answer = lambda _: rejection(401, echo)
    for how in ({"seed": 1}, {"extra_body": {"api_key": key}}, {"api_key_env": key}):
        with pytest.raises(InputError) as caught:
            run(server, **{"api_key_env": "MY_KEY"} | how)
        assert "real-key" not in str(caught.value)
    assert "real-key" not in "".join(capsys.readouterr())
    assert not any(b"real-key" in p.read_bytes() for p in cache.rglob("*") if p.is_file())


def test_only_the_address_given_is_called(server, monkeypatch):
    with servers.serve() as other:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, other.url)
        run(server)
        server.answer = lambda _: (307, "", {"Location": f"{other.url}/chat/completions"})
        with pytest.raises(InputError, match="redirect, which is not followed"):
            run(server, seed=1)
        assert other.seen == []


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, "<html>", {"Content-Type": "text/html"}), "<html>.*not a completion.*/v1"),
        ((200, "{", {}), "not a completion"),
        ({"choices": []}, "not a completion"),
        ((404, {"detail": "Not Found"}, {}), "404.*Not Found.*Check the model's name"),
        ((422, {"detail": "top_k"}, {}), "drop one with null"),
        (None, "no answer"),
    ],
)
def test_a_wrong_server_costs_one_request(server, monkeypatch, answer, message):
    monkeypatch.setattr(_client, "WAITS", [0])
    server.answer = lambda _: answer
    with pytest.raises(InputError, match=message):
        run(server)
    assert len(server.seen) == 1


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"server": ""}, "must be an address"),
        ({"server": "127.0.0.1:1/v1"}, "must be an address"),
        ({"server": "http://127.0.0.1:x/v1"}, "must be an address"),
        ({"server": "http://127.0.0.1:99999/v1"}, "must be an address"),
        ({"server": "http://me:secret@127.0.0.1:1/v1"}, "must have no password"),
        ({"extra_body": [1]}, "must be a JSON object"),
        ({"extra_body": {"temperature": 1}}, "must not set 'temperature'"),
        ({"extra_body": {"seed": 1}}, "must not set 'seed'"),
        ({"extra_body": {"top_k": 0}, "decoding": Decoding(top_k=5)}, "must not set 'top_k'"),
        ({"model": "claude-haiku-4-5", "decoding": Decoding(1.2)}, "above 1 as 1"),
        ({"api_key_env": "NOT_SET_ANYWHERE"}, "variable is empty"),
        ({"concurrency": 0}, "concurrency must be"),
        ({"precision": "int16"}, "its own precision"),
        ({"instruction": "Write."}, "needs {opening}"),
        ({"server": None, "extra_body": {}}, "are for a server"),
    ],
)
def test_mistakes_are_found_before_any_request(server, how, message):
    with pytest.raises(InputError, match=message):
        emulate(DOCS, **{"model": "m", "server": server.url} | how)
    assert server.seen == []


@pytest.fixture(scope="module")
def real(tmp_path_factory, speeches):
    """A tiny chat model behind ``transformers serve``."""
    folder = tmp_path_factory.mktemp("served")
    model = tiny.save(folder / "model", speeches, "llama", chat=True)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", model, "--device", "cpu"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    with (folder / "log").open("w") as log:
        offline = os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
        process = psutil.Popen(command, stdout=log, stderr=log, env=offline)
    try:
        for _ in range(1500):
            assert process.poll() is None, (folder / "log").read_text()
            if any(one.status == "LISTEN" for one in process.net_connections()):
                break
            time.sleep(0.2)
        yield {"model": model, "server": f"http://127.0.0.1:{port}/v1", "max_tokens": 16}
    finally:
        for one in (*process.children(recursive=True), process):
            one.kill()
        process.wait()


@pytest.mark.slow
@pytest.mark.parametrize("instruction", [None, ASK])
@pytest.mark.filterwarnings("ignore:.*has a chat template")
def test_transformers_serve(real, cache, speeches, instruction):
    docs, how = speeches[:4], {"instruction": instruction, "prompt_words": 1}
    with pytest.raises(InputError, match="does not sample"):
        emulate(docs, **real, **how)
    with pytest.raises(InputError, match="status 422.*top_k"):
        emulate(docs, decoding=Decoding(top_k=5), extra_body=SAMPLE, **real, **how)
    hot, cold = (
        emulate(docs, decoding=Decoding(t), extra_body=SAMPLE, **real, **how) for t in (1.5, 0)
    )
    assert hot.settings["sampling"] == "on" and list(hot) != list(cold)
    assert cold.table().new_tokens.max() == 16
    here = emulate(docs, real["model"], Decoding(0), max_tokens=16, precision="float32", **how)
    assert all(served.startswith(own.strip()) for served, own in zip(cold, here, strict=True))
