"""The arms beside their controls: the law, faster growth, singletons, repeats and bursts."""

import pandas as pd

from tokenlaws_book.display import quote
from tokenlaws_book.exhibits.what_moves_heaps._shared import (
    either,
    every,
    exhibits,
    generated,
    source,
)
from tokenlaws_book.records import Record
from tokenlaws_book.studies import fair_tests
from tokenlaws_book.studies.fair_tests import CONTROLS, HEADINGS, KINDS, SORTED
from tokenlaws_book.studies.variations import CHAT, DECODINGS, LADDER

JUDGED = 128_000
"""The tests of r and of a steady slope have no margin, and were set at this many words."""
_UNJUDGED = f"Under {JUDGED:,} words, too few for this test, there is no yes or no."
_HEADINGS = HEADINGS | {"further": "Its extra fall", "steeper": "β above the originals'"}
_HEADINGS |= {"richest": "More words than any human text"}
_BURSTS = [SORTED, "top-k 50", "temperature 0.8", *LADDER[3:], *CHAT, "other abstracts", *CONTROLS]

_tested = either([*DECODINGS, *CONTROLS], every)
_sorted = either([SORTED, *CONTROLS], every)
_examined = either([*DECODINGS, *LADDER], generated)
_bursty = either(_BURSTS, every)


def _judged(run: Record, numbers: list[str], tests: list[str]) -> pd.DataFrame:
    rows = fair_tests.growth(run, _tested(run))
    if rows.tokens.max() < JUDGED:
        tests = [test for test in tests if test not in ("lasting", "faster")]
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
    "The arms and the controls at equal length. A yes is beyond the 95% margins. Faster growth is "
    f"judged only from {JUDGED:,} words.",
    finding="Every decoding has a β above the originals'. Of them, only unrestricted sampling also "
    "has more words than every human text.",
    on=source(_tested),
    headings=_HEADINGS,
)
def faster(run: Record) -> pd.DataFrame:
    numbers = ["beta", "beta_margin", "types", "types_margin"]
    return _judged(run, numbers, ["steeper", "richest", "faster"])


@exhibits.text()
def faster_said(run: Record) -> str:
    rows = fair_tests.growth(run, _tested(run))
    return f"""
By the paper's own measure, a β above the originals', {rows.steeper[DECODINGS].sum()} of the
{len(DECODINGS)} decodings grow faster. The condition in the verdict comes from our added test of
the vocabulary, which the paper does not make. Raw newsgroup posts, with their addresses and slips,
have β = {rows.beta["newsgroups"]:.3f}, near the {rows.beta["unrestricted"]:.3f} of unrestricted
sampling. So fast growth alone does not mark a machine.
"""


@exhibits.table(
    "Singletons beyond the originals', by kind, and the non-words' share of any such excess.",
    finding="Non-words are a larger share of the model's extra singletons than of any control's.",
    on=source(_sorted),
    digits=0,
    headings=HEADINGS,
)
def singletons(run: Record) -> pd.DataFrame:
    rows = fair_tests.excess(run, _sorted(run))
    excess = rows.dropna(subset="share")
    shares = {
        row.Index: f"{row.share:z.0%} ± {row.share_margin:.0%}" for row in excess.itertuples()
    }
    return rows[KINDS].assign(share=pd.Series(shares, dtype=object), tokens=rows.tokens)


@exhibits.text()
def singletons_said(run: Record) -> str:
    kinds = fair_tests.excess(run, _sorted(run))
    ours, examples = kinds.loc[SORTED], run["arms"].set_index("arm").examples["unrestricted"]
    return f"""
Of GPT-Neo's extra singletons, **{ours.share:.0%} ± {ours.share_margin:.0%}** are non-words, against
at most {kinds.share[CONTROLS].max():.0%} for a control. That is clearly over a fifth, so the paper
is right that many are not words. But most are not inventions: the largest part of the excess is the
subject's own words, numbers and compounds. For the human controls it is words of other subjects, as
it should be. The model's row, *{SORTED}*, is a second run of unrestricted sampling, in 16-bit
integer arithmetic.

Here are some of the model's singletons that no abstract has, drawn at random from the recorded arm
*unrestricted*: *{quote(", ".join(examples.split()))}*.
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
    "Taylor's exponent at equal length, with its 95% margin.", on=source(_bursty), headings=HEADINGS
)
def taylor(run: Record) -> pd.DataFrame:
    return fair_tests.bursts(run, _bursty(run))


@exhibits.text()
def taylor_said(run: Record) -> str:
    rows = fair_tests.bursts(run, _BURSTS)
    zeta, missing = rows.exponent, [name for name in every(run) if name not in _BURSTS]
    return f"""
Shuffled, every text in the table is within {(rows.shuffled - 0.5).abs().max():.4f} of 0.5, and the
closed list gives {zeta["closed list"]:.3f}. The human abstracts give {zeta["human"]:.3f}, and other
abstracts of the same corpus {zeta["other abstracts"]:.3f}. Human texts on different subjects differ
widely, so compare a model only with its own originals.

The table has three of GPT-Neo's arms. The arm *{SORTED}* gives {zeta[SORTED]:.3f}: its words are
less bursty than the humans'. The arms *top-k 50* and *temperature 0.8* match the human vocabulary
at this length, and give **{zeta["top-k 50"]:.3f}** and **{zeta["temperature 0.8"]:.3f}**: theirs
are more bursty. So for these two, a matched vocabulary does not bring matched bursts.

That is no finding about decoding in general, and another setting may match the humans' bursts.
These recorded arms are not in the table: {"; ".join(f"*{name}*" for name in missing)}.
"""
