"""What is left out of a text before any of it is measured. Each step notes what it changed."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from tokenlaws import cleaning, corpora

_SPLIT_ENDING = re.compile(r"(?i) (?=(?:n['’]t|['’](?:s|re|ve|ll|d|m))(?![\w'’]))(?<=\w )")
_SHORTEST_PROMPT = 20  # characters


def cleaned(docs: Iterable[str], clean: bool) -> tuple[list[str], list[str]]:
    """Documents from memory, treated as ``corpora.load`` treats those of a file, and notes."""
    kept, changed = [], Counter[str]()
    for doc in docs:
        text, left_out = cleaning.clean(doc) if clean else (doc, {})
        kept.append(unicodedata.normalize("NFC", text.encode(errors="replace").decode()))
        changed.update(left_out.keys())
    notes = [f"Documents whose {kind} we left out: {count:,}." for kind, count in changed.items()]
    return kept, notes


def rejoin(docs: corpora.Corpus) -> None:
    """Undo a tokeniser's "do n't" and "it 's", which would pass for a difference of style."""
    joined = [_SPLIT_ENDING.subn("", doc) for doc in docs]
    if count := sum(times for _, times in joined):
        docs[:] = [doc for doc, _ in joined]
        docs.notes.append(f"Endings such as n’t that we joined to their word again: {count:,}.")


def shared_openings(docs: Sequence[str], reference: Sequence[str]) -> dict[str, str]:
    """The prompts, if most documents continue the opening of a different reference document.

    Each is under its first characters. A document that shares over half of its original is a copy
    of the original, and has no prompt.
    """
    originals = {doc[:_SHORTEST_PROMPT]: doc for doc in reference}
    prompts = {}
    for doc in docs:
        original = originals.get(doc[:_SHORTEST_PROMPT], "")
        shared = os.path.commonprefix([doc, original])
        if 0 < len(shared) <= len(original) / 2:
            prompts[doc[:_SHORTEST_PROMPT]] = shared.rpartition(" ")[0] or shared
    return prompts if 2 * len(prompts) > min(len(docs), len(reference)) else {}


def drop_openings(docs: corpora.Corpus, prompts: dict[str, str]) -> None:
    """Take the prompts of :func:`shared_openings` off the documents that start with them."""
    docs[:] = [doc.removeprefix(prompts.get(doc[:_SHORTEST_PROMPT], "")) for doc in docs]
