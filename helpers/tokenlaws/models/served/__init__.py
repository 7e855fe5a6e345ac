"""Have a model behind a server rewrite a corpus. ``generation.emulate(server=...)`` calls this."""

import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict

from tokenlaws.models._decoding import Decoding
from tokenlaws.models._emulation import Emulation
from tokenlaws.models.served import _check, _replies, _shards
from tokenlaws.models.served._client import Client
from tokenlaws.models.served._journal import Journal
from tokenlaws.models.served._requests import Settings, truncation
from tokenlaws.support.errors import InputError, check_integer

__all__ = ["Journal", "Settings", "emulate", "highest_temperature"]

CONCURRENCY = 8


def highest_temperature(model: str) -> float:
    """Anthropic's models accept a temperature above 1, and apply 1 without saying so."""
    return 1 if re.search(r"(?:^|[/.])claude-", model) else 100


def emulate(
    docs: Sequence[str],
    settings: Settings,
    decodings: Sequence[Decoding],
    concurrency: int = CONCURRENCY,
    api_key_env: str | None = None,
) -> list[Emulation]:
    """One generated corpus for each decoding. All requests are counted before any is made."""
    check_integer("concurrency", concurrency, 1, 1000)
    if not docs:
        raise InputError("There are no documents to take prompts from.")
    hottest = max(decoding.temperature for decoding in decodings)
    if hottest > highest_temperature(settings.model):
        raise InputError("This model would treat a temperature above 1 as 1. Give 1 or less.")
    client = Client(settings.server, bool(settings.instruction), api_key_env, concurrency)
    settings.check_extra_body(decodings, client.key)
    prompts = list(settings.prompts(docs))
    journal = Journal(settings.server, settings.model)
    probes = _check.probes(settings)

    def missing() -> int:
        wanted = (_replies.find(journal, settings, p, d) for d in decodings for p in prompts)
        return sum(not reply for reply in wanted) + (0 if journal.get(probes) else len(probes))

    with client.http, ExitStack() as writing:
        if missing():  # a run whose replies are all stored takes no lock, so may be read-only
            writing.enter_context(journal.for_writing())
        print(
            f"Making {missing():,} requests to {settings.server}. Each reply is stored as it "
            "comes, and is not asked for again.",
            file=sys.stderr,
        )
        check = _check.Check(
            **journal.get(probes) or _check.run(settings, client, journal, hottest)
        )
        collector = _replies.Collector(settings, client, journal, check)
        written = []
        for decoding in decodings:
            about = asdict(settings) | {
                "decoding": asdict(decoding),
                "sampling": check.sampling,
                "warnings": check.warnings({**truncation(decoding), **settings.extra_body}),
            }
            replies = collector.collect(prompts, decoding)
            written.append(_shards.store(settings, about, prompts, replies))
    return written
