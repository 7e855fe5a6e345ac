"""Two public sets of text by large chat models, which are folders under ``TOKENLAWS_DATA``."""

import pandas as pd

from tokenlaws import likeness
from tokenlaws_book.chapters.like_a_person import measuring
from tokenlaws_book.chapters.like_a_person.analysis import FAIR, REFERENCE


def _texts(rows: pd.DataFrame, by: str) -> dict[str, list[str]]:
    return rows.groupby(by).text.agg(list).to_dict()


def stories(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each author's stories on the odd prompts, against people's stories on the even prompts.

    So the author ``human`` is a control that stands exactly where a model does.
    """
    rows["faulty"] = likeness.check_replies(rows.text)[["refused", "loops", "preamble"]].any(axis=1)
    human = rows.query("author == 'human' and pair % 2 == 0 and not faulty").text.tolist()
    asked = rows.query("pair % 2 == 1")
    texts = _texts(asked.query("not faulty"), "author")
    table = measuring.growth(texts | {REFERENCE: human}, True, seed)
    table = table.merge(measuring.against(texts, human, None, seed), how="left")
    return table.join(asked.groupby("author").faulty.sum(), on="text")


def families(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The growth of each model's vocabulary, with and without its looping replies."""
    rows["loops"] = likeness.check_replies(rows.text).loops
    whole = measuring.growth(_texts(rows, "model"), False, seed)
    fair = measuring.growth(_texts(rows.query("not loops"), "model"), True, seed)
    table = pd.concat([whole.assign(replies="as given"), fair.assign(replies=FAIR)])
    models = rows.groupby("model").agg({"family": "first", "billions": "first", "loops": "sum"})
    return table.join(models, on="text")
