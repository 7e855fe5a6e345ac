"""The arms beside their controls: the law, faster growth, singletons, repeats and bursts."""

import pandas as pd

from tokenlaws_book.chapters.what_moves_heaps import fair_tests, which_decoding
from tokenlaws_book.chapters.what_moves_heaps.fair_tests import CONTROLS, HEADINGS, KINDS
from tokenlaws_book.chapters.what_moves_heaps.figures._shared import (
    either,
    every,
    exhibits,
    generated,
    source,
)
from tokenlaws_book.chapters.what_moves_heaps.variations import DECODINGS, LADDER, UNRESTRICTED
from tokenlaws_book.display import quote
from tokenlaws_book.records import Record

JUDGED = 128_000
"""The tests of r and of a steady slope have no margin, and were set at this many words."""
_UNJUDGED = f"Under {JUDGED:,} words, too few for this test, there is no yes or no."
_HEADINGS = HEADINGS | {"further": "Its extra fall", "steeper": "β above the originals'"}
_HEADINGS |= {"richest": "More words than any human text"}

_tested = either([*DECODINGS, *CONTROLS], every)
_sorted = either([UNRESTRICTED, *CONTROLS], every)
_examined = either([*DECODINGS, *LADDER], generated)


def _shares(rows: pd.DataFrame) -> pd.Series:
    excess = rows.dropna(subset="share").itertuples()
    cells = {row.Index: f"{row.share:z.0%} ± {row.share_margin:.0%}" for row in excess}
    return pd.Series(cells, dtype=object, name="share")


def _judged(run: Record, numbers: list[str], tests: list[str]) -> pd.DataFrame:
    rows = fair_tests.growth(run, _tested(run))
    if rows.tokens.max() < JUDGED:
        tests = [test for test in tests if test != "lasting"]
    answers = rows[tests].drop("human").map(lambda passes: "yes" if passes else "no")
    return rows[[*numbers, "tokens"]].join(answers)


@exhibits.table(
    "The correlation r of the logarithms, the slope over the last doubling, and how much further "
    f"it fell there than in the doubling before. {_UNJUDGED}",
    finding="Every decoding follows the law, by a test that the closed list fails.",
    on=source(_tested),
    digits=4,
    headings=_HEADINGS,
)
def controls(run: Record) -> pd.DataFrame:
    return _judged(run, ["r", "slope", "further"], ["lasting"])


@exhibits.table(
    "The arms and the controls at equal length. A yes is beyond the 95% margins.",
    finding="Every decoding has a β above the originals', as the paper says. Only unrestricted "
    "sampling also has more words than every human text.",
    on=source(_tested),
    headings=_HEADINGS,
)
def faster(run: Record) -> pd.DataFrame:
    numbers = ["beta", "beta_margin", "types", "types_margin"]
    return _judged(run, numbers, ["steeper", "richest"])


@exhibits.text()
def faster_said(run: Record) -> str:
    rows = fair_tests.growth(run, _tested(run))
    return f"""
By the paper's own measure, a β above the originals', {rows.steeper[DECODINGS].sum()} of the
{len(DECODINGS)} decodings grow faster. The controls say what that does not show. Raw newsgroup
posts, with their addresses and slips, have β = {rows.beta["newsgroups"]:.3f}, near the
{rows.beta["unrestricted"]:.3f} of unrestricted sampling. So fast growth alone does not
mark a machine.
"""


@exhibits.table(
    "Each decoding against its originals, as far as its own text goes. A dash means no excess. "
    "A share is over 100% where the model has fewer repeated words than its originals.",
    finding="Singletons are nearly all of every excess, and non-words a minority of those.",
    on=source(lambda run: list(which_decoding.candidates(run))),
    live=False,
    digits=2,
    headings=HEADINGS | {"once": "Singletons' share of the excess", "verdict": "By Table 1"},
)
def causes(run: Record) -> pd.DataFrame:
    verdicts = which_decoding.judge(run).sort_values("distance").verdict
    rows = fair_tests.causes(run, verdicts.index)
    return rows[["ratio"]].join([rows.once.map("{:.0%}".format, "ignore"), _shares(rows), verdicts])


@exhibits.table(
    "Singletons beyond the originals', by kind, and the non-words' share of any such excess.",
    finding="Non-words are a larger share of the model's extra singletons than of any control's.",
    on=source(_sorted),
    digits=0,
    headings=HEADINGS,
)
def singletons(run: Record) -> pd.DataFrame:
    rows = fair_tests.excess(run, _sorted(run))
    return rows[KINDS].assign(share=_shares(rows), tokens=rows.tokens)


@exhibits.text()
def singletons_said(run: Record) -> str:
    kinds = fair_tests.excess(run, _sorted(run))
    ours, examples = kinds.loc[UNRESTRICTED], run["arms"].set_index("arm").examples[UNRESTRICTED]
    return f"""
Of GPT-Neo's extra singletons, **{ours.share:.0%} ± {ours.share_margin:.0%}** are non-words, against
at most {kinds.share[CONTROLS].max():.0%} for a control. That is clearly over a fifth, so the paper
is right that many are not words. But most are not inventions: the largest part of the excess is the
subject's own words, numbers and compounds. For the human controls it is words of other subjects, as
it should be.

Here are some of the model's singletons that no abstract has, drawn at random:
*{quote(", ".join(examples.split()))}*.
"""


@exhibits.table(
    "Repeated runs of four words, and copies in words.", on=source(_examined), headings=HEADINGS
)
def repeats(run: Record) -> pd.DataFrame | None:
    if not (names := _examined(run)):
        return None
    columns = ["repetition", "human_repetition", "copied", "copied_by_chance", "longest"]
    rows = run["arms"].set_index("arm").loc[names]
    return rows[[*columns, "repetition_margin", "copied_margin"]].convert_dtypes()


@exhibits.text()
def repeats_said(run: Record) -> str:
    rows = run["arms"].set_index("arm").loc[_examined(run)]
    return f"""
With greedy decoding, {rows.repetition["greedy"]:.0%} of GPT-Neo's four-word runs are repeats,
against {rows.human_repetition["greedy"]:.1%} for the humans. Matching the human β is therefore no
proof of human-like text, since invention and repetition can cancel.

We see little sign of recitation. The longest run copied is {rows.longest.max():.0f} words, and the
mean is a little above chance, as it would be for any text on the same subject. These are small
models and short prompts, and we do not know which of the abstracts were in their training data.
"""


@exhibits.table(
    f"Taylor's exponent for each arm and its originals, in up to {JUDGED:,} words of each, with "
    "95% margins.",
    on=source(every),
    headings=HEADINGS | {"human": "Its originals'"},
)
def taylor(run: Record) -> pd.DataFrame:
    return fair_tests.paired_bursts(run, JUDGED).drop(columns=["side", "shuffled"])


@exhibits.text()
def taylor_said(run: Record) -> str:
    rows = fair_tests.paired_bursts(run, JUDGED)
    sides = rows.side[rows.index.isin(which_decoding.CANDIDATES)]
    more, level, less = ("; ".join(sides.index[sides == side]) or "none" for side in (1, 0, -1))
    return f"""
Shuffled, every text is within {(rows.shuffled - 0.5).abs().max():.3f} of 0.5, and the closed list
gives {rows.exponent["closed list"]:.3f}. Human texts on different subjects differ widely, so
compare a model only with its own originals.

Decoding moves the bursts too. **Burstier than the humans:** {more}. **Less bursty:** {less}.
**Not clearly different:** {level}. Top-k 50 and temperature 0.8 match the human vocabulary at this
length, so a setting that matches one measure need not match the other.
"""
