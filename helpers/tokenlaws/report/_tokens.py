"""The report's tables on BPE."""

import numpy as np
import pandas as pd

from tokenlaws.description import Text
from tokenlaws.report._study import Settings
from tokenlaws.support.errors import InputError
from tokenlaws.support.tables import thin
from tokenlaws.tokenisers import held_out, path


def trajectory(text: Text, settings: Settings) -> pd.DataFrame | None:
    """The path that BPE takes through the text that it learns from."""
    if text.docs is None:
        return None
    docs = path.sample(text.docs, settings.bpe_characters, settings.seed)
    rows = path.path(held_out.learn(docs, settings.boundary, settings.merges), docs)
    return thin(rows.assign(characters=sum(map(len, docs))), 300)


def _fitted(text: Text, settings: Settings) -> held_out.Fitted | None:
    """BPE with some documents held out. None for counts, or a text that is all repeats."""
    if text.docs is None:
        return None
    docs = path.sample(text.docs, settings.bpe_characters, settings.seed)
    try:
        return path.held_out(docs, settings.boundary, settings.seed)
    except InputError:
        return None


def recommendation(text: Text, settings: Settings) -> pd.DataFrame | None:
    """The sizes of vocabulary to try."""
    fitted = _fitted(text, settings)
    return path.advice(fitted) if fitted else None


def scores(texts: list[Text], settings: Settings) -> pd.DataFrame:
    """Pretrained tokenisers beside each corpus's BPE. The first BPE is scored on the second too."""
    opened, parts = settings.tokenizers, []
    written = [text for text in texts if text.docs]
    for text in written:
        other = written[1] if text is written[0] and len(written) > 1 else text
        if fitted := _fitted(text, settings):
            docs = None if other is text else other.docs
            rows = held_out.compare(fitted, opened, docs, text.rule, other.rule, settings.seed)
            scored_on = np.where(rows.text == held_out.SECOND, other.name, text.name)
            parts.append(rows.assign(corpus=text.name, scored_on=scored_on))
    if not parts:
        raise InputError("To score a tokeniser, the report needs documents that it can hold out.")
    return pd.concat(parts, ignore_index=True)
