"""The corpora of an experiment whose arms may each name their own."""

from collections.abc import Callable, Mapping, Sequence
from os.path import expandvars
from typing import Any

from tokenlaws import corpora


def read(
    plan: Mapping[str, Mapping[str, Any]],
    note: Callable[[corpora.Corpus], corpora.Corpus],
    reading: Sequence[str] = corpora.READING,
) -> dict[str, corpora.Corpus]:
    """Each arm's corpus. One that several arms share is read, and passed to ``note``, once.

    ``reading`` names the settings of an arm that are options of ``corpora.load``.
    """
    loaded, texts = {}, {}
    for name, arm in plan.items():
        options = {key: arm[key] for key in ("limit", "seed", *reading)}
        key = repr([arm["name"], arm["corpus"], options])
        if key not in loaded:
            docs = corpora.load(expandvars(arm["corpus"]), **options)
            docs.name = arm["name"] or docs.name
            loaded[key] = note(docs)
        texts[name] = loaded[key]
    return texts
