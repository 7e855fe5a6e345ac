"""How B7 to B10 are judged over the settings that paper B's text allows and that were recorded.

A setting counts only if its models beat a 5-gram model of their own tokens. It passes, fails, or is
undecided: if its seeds disagree, or if its test says so. A model that was trained longer, with the
main arm's at the other depths, makes a setting of its own, with the same tests and weight.
"""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from tokenlaws_book import records
from tokenlaws_book.claims import CONDITIONS, FAILS, HOLDS, UNTESTED
from tokenlaws_book.shared import lineup, model_entropy
from tokenlaws_book.shared.setting import RULE

FOUR, FIVE = "04_transformer_entropies", "05_attention_iid"
DEPTHS, WHOLE = (100, 1000, 10_000), 25_000  # the paper's depths, and IMDB's train split
SCHEME = (
    "A setting counts if its models beat the 5-gram in the same windows, and is undecided if its "
    "seeds disagree. The claim holds under conditions if it passes in one that counts. Any other "
    "verdict needs the classic rule on the whole train split to count: then it holds if it passes "
    "in all, and does not if it fails in all."
)
UNBROKEN = "The models had to beat a 5-gram that reads unbroken text, where they read windows"
Test = Callable[[str], Mapping[str, bool | None]]  # an arm's outcome, under each reading


def outcomes(
    test: Test, rules: Sequence[str], depths: Sequence[int], earlier: bool = False
) -> pd.DataFrame:
    """Each ``setting`` that counts: if it ``passed``, if it ``failed``, and if it is ``decisive``.

    The ``earlier`` gate has the 5-gram on unbroken text, and leaves out what is undecided.
    """
    models, rows = model_entropy.joined(records.load(FOUR)), []
    models = lineup.completed(models[models.rule.isin(rules) & models.depth.isin(depths)])
    settings = models.groupby(["rule", "documents", models.arm == lineup.LONGER])
    for (rule, documents, longer), seeds in settings:
        if (
            set(seeds.depth) == set(depths)
            and seeds["beats" if earlier else "beats_windowed"].all()
        ):
            name = f"{documents:,.0f} reviews" + f", {rule}" * (len(rules) > 1)
            name += f", {lineup.LONGER}" * int(longer)
            for reading, found in pd.DataFrame(map(test, seeds.arm.unique())).items():
                passed, failed = (found.isin([outcome]).all() for outcome in (True, False))
                rows.append((name + reading, passed, failed, (rule, documents) == (RULE, WHOLE)))
    table = pd.DataFrame(rows, columns=["setting", "passed", "failed", "decisive"])
    table = table.astype(dict.fromkeys(table.columns[1:], bool))
    return table[table.passed | table.failed] if earlier else table


def judge(found: pd.DataFrame, shared: str = "") -> dict[str, str]:
    """The verdict, and any condition. That is the first setting that passes, after ``shared``."""
    if not found.passed.any():
        return {"verdict": FAILS if found.decisive.any() and found.failed.all() else UNTESTED}
    if found.decisive.any() and found.passed.all():
        return {"verdict": HOLDS}
    return {"verdict": CONDITIONS, "condition": shared + found.setting[found.passed].iloc[0]}


def tally(found: pd.DataFrame) -> str:
    if found.empty:
        return "No setting counts."
    unsure = len(found) - found.passed.sum() - found.failed.sum()
    said = f"It passes in {found.passed.sum()} of the {len(found)} settings that count"
    return said + f", and is undecided in {unsure}" * bool(unsure) + "."
