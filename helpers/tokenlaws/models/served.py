"""Have a model behind a server rewrite a corpus. ``generation.emulate(server=...)`` calls this."""

import json
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from tokenlaws.models import _client, _prompts
from tokenlaws.models._client import Reply
from tokenlaws.models._decoding import Decoding
from tokenlaws.models._journal import Journal
from tokenlaws.support import cache, progress, stored
from tokenlaws.support.errors import InputError, check_integer

Body = dict[str, Any]
CONCURRENCY = 8
_BYTES_A_TOKEN = 3  # few tokenisers need more tokens than this gives, in any script
_OURS = ("model", "messages", "prompt", "temperature", "stream", "n")
_TRIES, _CHECK_TOKENS, _FIRST_WORDS = 3, 32, 8
_ASK = {True: "Write the opening of a story that nobody has told.", False: "The next morning,"}
_SAMPLE = '{"generation_config": "{\\"do_sample\\": true, \\"top_k\\": 0}"}'


@dataclass(frozen=True)
class Settings:
    """The arguments of ``generation.emulate`` that decide what a server is sent, decoding aside."""

    model: str
    server: str
    instruction: str | None = None
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    prompt_words: int = 5
    clean_prompts: bool = False
    bucket: int = 16
    max_tokens: int = 1024
    seed: int = 0
    shard_size: int = 500

    def __post_init__(self) -> None:
        object.__setattr__(self, "server", _client.address(self.server))
        object.__setattr__(self, "extra_body", _checked(self.extra_body))
        sizes = {name: getattr(self, name) for name in ("prompt_words", "bucket", "shard_size")}
        _prompts.check_options(self.instruction, self.max_tokens, self.seed, **sizes)

    def body(self, text: str, decoding: Decoding, budget: int, seed: int) -> Body:
        """A request. A field that ``extra_body`` sets to None is left out."""
        chat = {"messages": [{"role": "user", "content": text}]}
        body: Body = {"model": self.model, **(chat if self.instruction else {"prompt": text})}
        body |= {"temperature": decoding.temperature, "top_p": decoding.top_p}
        body |= {"top_k": decoding.top_k or None, "max_tokens": int(budget), "seed": seed}
        return {
            name: value for name, value in {**body, **self.extra_body}.items() if value is not None
        }


def _checked(extra: Any) -> Body:
    try:
        text = json.dumps(dict(extra) if isinstance(extra, Mapping) else set(), allow_nan=False)
    except (TypeError, ValueError):
        raise InputError('extra_body must be a JSON object, such as {"min_p": 0}.') from None
    if taken := [name for name in _OURS if name in extra]:
        raise InputError(f"extra_body must not set {taken[0]!r}, which each request sets itself.")
    if extra.get("seed") is not None:
        raise InputError(
            "extra_body must not give all requests one 'seed'. Give seed=... for that."
        )
    if len(_client.key()) >= 8 and _client.key() in text:
        raise InputError(
            f"extra_body must not hold the key, since it is stored. Use {_client.KEY}."
        )
    return json.loads(text)


def _seed(*inputs: object) -> int:
    return int(cache.key(*inputs), 16) % 2**31


def _checks(settings: Settings) -> list[Body]:
    """The same prompt several times at temperature 1, and then at 0."""
    text = _ASK[bool(settings.instruction)]
    return [
        settings.body(text, Decoding(temperature), _CHECK_TOKENS, _seed(settings.seed, number))
        for temperature in (1, 0)
        for number in range(_TRIES)
    ]


def _judge(replies: Sequence[Reply]) -> dict[str, Any]:
    """Whether the model ``reasons``, and whether ``sampling`` follows the temperature."""
    texts = [reply.reasoning + reply.text for reply in replies]
    hot, cold = texts[:_TRIES], {" ".join(t.split()[:_FIRST_WORDS]) for t in texts[_TRIES:]}
    sampling = "off" if len(set(hot)) == 1 else "always" if len(cold) == _TRIES else "on"
    return {
        "sampling": sampling if "".join(hot).strip() else "unknown",
        "reasons": any(reply.reasoned for reply in replies),
    }


def _rows(
    settings: Settings, docs: Sequence[str], decoding: Decoding, reasons: bool
) -> Iterator[Body]:
    """Each document's request. Its seed goes by its text, so a larger sample reuses the replies."""
    seen: Counter[str] = Counter()
    for doc in docs:
        opening = _prompts.prompt(doc, settings.prompt_words, settings.clean_prompts)
        text = (settings.instruction or _prompts.PLACE).replace(_prompts.PLACE, opening)
        size = len(doc.encode()) - len(opening.encode()) * (not settings.instruction)
        wanted = max(-(-size // (_BYTES_A_TOKEN * settings.bucket)), 1) * settings.bucket
        budget = settings.max_tokens if reasons else min(wanted, settings.max_tokens)
        seen[doc] += 1
        body = settings.body(text, decoding, budget, _seed(settings.seed, doc, seen[doc]))
        yield {"prompt": opening, "body": body, "long": wanted > settings.max_tokens}


def _each(bodies: Sequence[Body], ask: Callable[[Body], Any], concurrency: int) -> list[Any]:
    """After a failure or Ctrl-C no request starts, and those under way are let finish."""
    stopped = threading.Event()

    def one(body: Body) -> Any:
        try:
            return None if stopped.is_set() else ask(body)
        except BaseException:
            stopped.set()
            raise

    with ThreadPoolExecutor(concurrency) as pool:
        try:
            return list(pool.map(one, bodies))
        finally:
            stopped.set()


def _announce(server: str, needed: int, missing: int, checks: int) -> None:
    said = f"Making {missing + checks:,} request(s) to {server}"
    said += f", of which {checks} check that it samples." if checks else "."
    if missing < needed:
        said += (
            f" {needed - missing:,} replies are stored from an earlier run. If the model has "
            "changed since, give another seed."
        )
    print(said.replace("(s)", "s" * (missing + checks != 1)), file=sys.stderr, flush=True)


def _table(settings: Settings, rows: Sequence[Body], journal: Journal, first: int) -> pa.Table:
    lines = []
    for number, row in enumerate(rows, first):
        reply, body = Reply(**journal.get(row["body"])), row["body"]
        cut = "truncated" if row["long"] else "budget"
        lines.append(
            {
                "document": number,
                "prompt": row["prompt"],
                "text": reply.text if settings.instruction else row["prompt"] + reply.text,
                "new_tokens": reply.tokens,
                "budget": body.get("max_completion_tokens", body.get("max_tokens")),
                "stop": cut if reply.ending == "length" else reply.ending,
                "reasoned": reply.reasoned,
                "request": json.dumps(body, ensure_ascii=False),
            }
        )
    return pa.Table.from_pylist(lines)


def _store(settings: Settings, about: Body, rows: Sequence[Body], journal: Journal) -> list[Path]:
    """Write an arm's shards, which are named for the replies in them too."""
    facts, size = {"settings": about, "cpu_seconds": 0.0}, settings.shard_size
    tables = [
        stored.seal(_table(settings, rows[start : start + size], journal, start), facts)
        for start in range(0, len(rows), size)
    ]
    digests = [table.schema.metadata[b"sha256"].decode() for table in tables]
    folder = cache.folder("generated") / f"{cache.key(about)}-{cache.key(digests)}"
    paths = [folder / f"{n:06d}-{digest[:20]}.parquet" for n, digest in enumerate(digests)]
    for table, path in zip(tables, paths, strict=True):
        if not path.exists():
            stored.write(table, path)
    return paths


def emulate(
    docs: Sequence[str], settings: Settings, decodings: Sequence[Decoding], concurrency: int
) -> list[tuple[Body, list[Path]]]:
    """Each decoding's settings and shards. The requests of all are counted before any is made."""
    check_integer("concurrency", concurrency, 1, 1000)
    if not docs:
        raise InputError("There are no documents to take prompts from.")
    journal, checks = Journal(settings.server, settings.model), _checks(settings)
    samples = any(decoding.temperature for decoding in decodings)

    def plan(reasons: bool) -> tuple[list[list[Body]], list[Body]]:
        arms = [list(_rows(settings, docs, decoding, reasons)) for decoding in decodings]
        return arms, [row["body"] for arm in arms for row in arm if not journal.get(row["body"])]

    found = journal.get(checks)
    arms, missing = plan(bool(found and found["reasons"]))
    _announce(settings.server, len(docs) * len(arms), len(missing), len(checks) * (not found))
    if missing or not found:
        journal.check_writable()
        client = _client.Client(settings.server, bool(settings.instruction))
        with client.openai:
            if not found:  # the first goes alone: it may be refused, or load the model
                found = _judge([client.ask(checks[0]), *_each(checks[1:], client.ask, concurrency)])
                if found["sampling"] != "off":
                    journal.add(checks, found)
                elif samples:
                    raise InputError(
                        f"The server gave the same reply {_TRIES} times at temperature 1, so it "
                        "does not sample. Turn sampling on there, or in each request. For "
                        f"transformers serve, give extra_body={_SAMPLE!r}."
                    )
                arms, missing = plan(found["reasons"])
            _fetch(client, journal, missing, concurrency)
    abouts = [asdict(settings) | {"decoding": asdict(one)} | found for one in decodings]
    return [(a, _store(settings, a, rows, journal)) for a, rows in zip(abouts, arms, strict=True)]


def _fetch(client: _client.Client, journal: Journal, bodies: Sequence[Body], threads: int) -> None:
    with progress.bar("Asking", total=len(bodies), unit="reply") as bar:

        def ask(body: Body) -> None:
            journal.add(body, asdict(client.ask(body)) | {"reasoning": ""})
            bar.update()

        try:
            _each(bodies, ask, threads)
        except InputError as error:
            left = sum(not journal.get(body) for body in bodies)
            raise InputError(
                f"{error} Every reply so far is stored. Run it again for the other {left:,}."
            ) from None
