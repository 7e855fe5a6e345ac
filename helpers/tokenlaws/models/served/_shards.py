"""Store a server's replies in the same kind of Parquet files as a local model's text."""

import json
import warnings
from collections.abc import Sequence

import pyarrow as pa

from tokenlaws.models._emulation import Emulation
from tokenlaws.models.served._reply import Json, Reply
from tokenlaws.models.served._requests import Prompt, Settings
from tokenlaws.support import cache, stored

_NO_REPLY = {"refusal": "were refused", "failed": "failed, and the next run asks for them again"}
_MOST_NAMED = 5


def _row(settings: Settings, number: int, prompt: Prompt, reply: Reply) -> Json:
    too_long = reply.stop == "budget" and len(prompt.budgets) == 1
    return {
        "document": number,
        "prompt": prompt.opening,
        "text": reply.text if settings.instruction else prompt.opening + reply.text,
        "new_tokens": reply.tokens,
        "budget": reply.request.get("max_completion_tokens", reply.request.get("max_tokens")),
        "stop": "truncated" if too_long else reply.stop,
        "reasoned": reply.reasoned,
        "error": reply.error,
        "request": json.dumps(reply.request, ensure_ascii=False),
    }


def store(
    settings: Settings, about: Json, prompts: Sequence[Prompt], replies: Sequence[Reply]
) -> Emulation:
    """Write one decoding's shards, in a folder that is named for the replies in them too."""
    rows = [_row(settings, number, prompts[number], reply) for number, reply in enumerate(replies)]
    for stop, fate in _NO_REPLY.items():
        named = [
            f"{row['document']} ({row['prompt'][:60]!r}) {row['error']}".strip()
            for row in rows
            if row["stop"] == stop
        ]
        if named:
            warnings.warn(
                f"{len(named):,} of {len(rows):,} documents {fate}, starting with number "
                + "; ".join(named[:_MOST_NAMED]),
                stacklevel=4,
            )
    folder = cache.folder("generated") / f"{cache.key(about)}-{cache.key(rows)}"
    paths = []
    for start in range(0, len(rows), settings.shard_size):
        paths.append(path := folder / f"{start:09d}.parquet")
        if not path.exists():
            table = pa.Table.from_pylist(rows[start : start + settings.shard_size])
            stored.write(stored.seal(table, {"settings": about, "cpu_seconds": 0.0}), path)
    return Emulation(about, paths)
