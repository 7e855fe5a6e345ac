"""Tests of paper H's claims that a control fails: other human text, or a closed list of words."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import accumulate, islice
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
import regex

from tokenlaws import words
from tokenlaws.support import seeds
from tokenlaws.support.errors import check_integer
from tokenlaws_book.chapters.what_moves_heaps import variations
from tokenlaws_book.chapters.what_moves_heaps.variations import RULE
from tokenlaws_book.records import Record
from tokenlaws_book.shared import emulated

# The recorded controls.
OTHER_SUBJECTS = ["film reviews", "newsgroups", "news", "speeches"]
CONTROLS = [*OTHER_SUBJECTS, "closed list"]
SORTED = variations.SECOND_RUN  # its released name
LEAST_R, QUICKENING, MANY, NEAR = 0.99, 0.01, 0.2, 0.05
KINDS = ["markup", "own_subject", "other_subjects", "non_words"]
HEADINGS = variations.HEADINGS | {"markup": "Markup", "own_subject": "Words of the subject"}
HEADINGS |= {"other_subjects": "Words of other subjects", "non_words": "Non-words"}
HEADINGS |= {"share": "Non-words' share", "slope": "Last slope", "lasting": "Follows the law"}
HEADINGS |= {"faster": "Grows faster", "invents": "Many non-words"}
HEADINGS |= {"exponent": "Taylor's exponent", "shuffled": "With its words shuffled"}
HEADINGS |= {"length": "Words a document", "human_length": "In the originals"}
HEADINGS |= {"ratio": "Vocabulary / the humans'", "gap": "β less the humans'"}
HEADINGS |= {"lengths": "Documents", "course": "The match"}
_SHARES = ["share", "share_margin", "sorted"]
_MARKUP = regex.compile(r"[<>{}\\|=_^#@~*]|\]\(|://|www\.")


@cache
def word_list() -> dict[str, float]:
    """The English words and names of ``wordfreq``, about 320,000, most frequent first."""
    import wordfreq

    return wordfreq.get_frequency_dict("en", "large")


def _lengths(docs: Iterable[str]) -> list[int]:
    return [len(words.split(doc, RULE)) for doc in docs]


def closed_list(originals: Sequence[str], size: int, seed: int) -> list[str]:
    """Documents as long as the originals, drawn evenly from the ``size`` commonest words."""
    check_integer("closed_list", size, 100, 250_000)
    listed = list(islice(filter(str.isalpha, word_list()), size))
    draws = seeds.stream(seed, "closed list")
    return [" ".join(listed[i] for i in draws.integers(size, size=n)) for n in _lengths(originals)]


def as_long_as(originals: Sequence[str], others: Sequence[str], seed: int) -> list[str]:
    """Random documents of ``others``, up to as many words as the originals have."""
    drawn = [others[i] for i in seeds.stream(seed, "other subject").permutation(len(others))]
    total, so_far = sum(_lengths(originals)), accumulate(len(words.split(d, RULE)) for d in drawn)
    return drawn[: next((n for n, length in enumerate(so_far) if length > total), None)]


def kind(written: str, own: Collection[str]) -> str:
    """What a word is, judged as it was written, before its punctuation was deleted.

    A compound is real if all its runs of letters are, and so is a number. ``own`` holds the runs of
    letters in human text on the subject.
    """
    if _MARKUP.search(written):
        return "markup"
    strange = [part for part in words.split(written, "letters") if part not in own]
    if not strange:
        return "own_subject"
    return "other_subjects" if all(part in word_list() for part in strange) else "non_words"


def _doublings(least: int, most: int) -> list[int]:
    return [least << k for k in range(30) if least << k <= most]


def singletons(docs: Iterable[str], own: Collection[str]) -> pd.DataFrame:
    """The singletons of each kind in the first 1,000, 2,000, 4,000 ... ``tokens``.

    The 95% margins take documents to be independent, and not words.
    """
    found = pd.DataFrame(
        (number, written, word)
        for number, doc in enumerate(docs)
        for written in doc.split()
        for word in words.split(written, RULE)
    ).set_axis(["document", "written", "word"], axis=1)
    rows = []
    for size in _doublings(1000, len(found)):
        once = found.head(size).drop_duplicates("word", keep=False)
        each = pd.crosstab(once.document, once.written.map(lambda written: kind(written, own)))
        lengths = found.document.head(size).value_counts()
        each = each.reindex(lengths.index, columns=KINDS, fill_value=0)
        margins = 1.96 * np.sqrt(((each - np.outer(lengths / size, each.sum())) ** 2).sum())
        rows.append({"tokens": size, **each.sum(), **margins.add_suffix("_margin")})
    return pd.DataFrame(rows)


def taylor_exponent(windows: Any) -> float:
    """The slope of ln(standard deviation) on ln(mean) of each word's count in a row of ids.

    Words that fall independently give 0.5 (Kobayashi and Tanaka-Ishii 2018).
    """
    size = int(windows.max()) + 1
    pairs, counts = np.unique(windows + size * np.arange(len(windows))[:, None], return_counts=True)
    mean, square = (np.bincount(pairs % size, counts**power) / len(windows) for power in (1, 2))
    varies = square - mean**2 > 1e-12
    return np.polyfit(np.log(mean[varies]), np.log((square - mean**2)[varies]) / 2, 1)[0]


def taylor(text: words.Encoded, seed: int, window: int = 100) -> pd.DataFrame:
    """Taylor's ``exponent`` in the first 1,000, 2,000 ... ``tokens``, and with them ``shuffled``.

    The 95% margin leaves out each tenth of the text in turn.
    """
    draws, rows = seeds.stream(seed, "taylor"), []
    for size in _doublings(10 * window, len(text.ids)):
        windows = text.ids[:size].reshape(-1, window)
        tenth = np.arange(len(windows)) * 10 // len(windows)
        spread = 3 * np.std([taylor_exponent(windows[tenth != part]) for part in range(10)])
        mixed = draws.permutation(windows.ravel()).reshape(windows.shape)
        rows.append((size, taylor_exponent(windows), 2.26 * spread, taylor_exponent(mixed)))
    return pd.DataFrame(rows, columns=["tokens", "exponent", "exponent_margin", "shuffled"])


def slopes(curve: pd.DataFrame) -> pd.Series:
    """The last ``slope`` of a curve of estimates, and whether it is ``steady``.

    A closed list's slope falls about twice as far in each doubling as in the one before. A steady
    one falls no more than 0.01 ``further``. With under three doublings there is no slope to judge.
    """
    doublings = curve[curve.tokens.isin(_doublings(1000, curve.tokens.max()))]
    found = np.r_[[np.nan] * 3, np.diff(np.log2(doublings.types))][-3:]
    before, last = -np.diff(found)
    slope = np.nan if np.isnan(before) else found[-1]
    further = last - max(before, 0)
    return pd.Series({"slope": slope, "further": further, "steady": further <= QUICKENING})


def human_sets(run: Record) -> pd.DataFrame:
    """Each human set at its full size, under the paper's cleaning, with the tests for H1.

    ``near``: β is within 0.05 of the paper's. ``spaced`` is β with punctuation turned into spaces.
    """
    rows = run["human"][run["human"].rule == RULE].groupby("corpus")
    spaced = run["human"][run["human"].rule == "space_punctuation"].groupby("corpus").beta.last()
    sets = rows.last().join(rows[["tokens", "types"]].apply(slopes)).astype({"steady": bool})
    return sets.assign(near=(sets.beta - emulated.PUBLISHED.beta[0]).abs() <= NEAR, spaced=spaced)


def growth(run: Record, names: Sequence[str]) -> pd.DataFrame:
    """The arms at equal size, with the tests for H2 and H3.

    ``lasting``, for H2: r is at least 0.99, and the slope is steady. ``steeper``, for H3: β exceeds
    that of the originals. ``richest``: the vocabulary exceeds that of every human text among the
    arms. ``faster``, the earlier rule for H3: all three.
    """
    even, curves = variations.compare(run, names), variations.curves(run, names)
    curves = curves[curves.tokens <= even.tokens.max()]
    even = even.join(curves.groupby("arm")[["tokens", "types"]].apply(slopes))
    arms = run["arms"].set_index("arm")
    humans = ["human", *arms.index[arms.group == "other subject"].intersection(even.index)]

    def above(other: str, column: str) -> pd.Series:
        margins = even[f"{column}_margin"]
        return even[column] - even[column][other] > np.hypot(margins, margins[other])

    lasting = (even.r >= LEAST_R) & even.steady.astype(bool)
    richest = np.all([above(other, "types") for other in humans], axis=0)
    even = even.assign(lasting=lasting, steeper=above("human", "beta"), richest=richest)
    return even.assign(faster=even.lasting & even.steeper & even.richest)


def excess(run: Record, names: Sequence[str]) -> pd.DataFrame:
    """Each arm's singletons less its originals', by kind, at equal size, with the test for H4.

    ``share`` is the non-words' part of the excess. ``invents``: that is clearly a fifth or more.
    """
    rows = run["kinds"][run["kinds"].arm.isin(names)]
    rows = rows.assign(types=rows[KINDS].sum(axis=1), pair=rows.arm + rows.text)
    even = emulated.at_equal_size(rows, "pair").set_index(["text", "arm"])
    ours, theirs = even.loc["model"], even.loc["human"].reindex(even.loc["model"].index)
    margins = [f"{name}_margin" for name in KINDS]
    extra = (ours[KINDS] - theirs[KINDS]).join(np.hypot(ours[margins], theirs[margins]))
    total = (ours.types - theirs.types).where(lambda total: total > 0)
    share, others = extra.non_words / total, np.linalg.norm(extra[margins[:-1]], axis=1)
    margin = np.hypot((1 - share) * extra.non_words_margin, share * others) / total
    found = {"share": share, "share_margin": margin, "invents": share - margin >= MANY}
    return extra.assign(**found, tokens=ours.tokens)


def causes(run: Record, names: Iterable[str]) -> pd.DataFrame:
    """Each arm against its originals, as far as that arm goes, with the tests for H4.

    ``once`` is the singletons' part of a clear excess of types, and ``driven`` that it is over
    half. The other columns are those of :func:`excess`, with its size as ``sorted``, and are empty
    for an arm that has no ``kinds``.
    """
    rows, have = {}, set(run["kinds"].arm)
    for name in names:
        even = variations.compare(run, [name])
        ours, theirs = even.loc[name], even.loc["human"]
        extra = ours.types - theirs.types
        clear = extra > np.hypot(ours.types_margin, theirs.types_margin)
        once = (ours.singletons - theirs.singletons) / extra if clear else np.nan
        rows[name] = {"tokens": ours.tokens, "ratio": ours.types / theirs.types, "once": once}
        if name in have:
            kinds = excess(run, [name]).rename(columns={"tokens": "sorted"}).loc[name]
            rows[name] |= kinds.to_dict()
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("arm")
    table = table.reindex(columns=["tokens", "ratio", "once", *KINDS, *_SHARES])
    return table.assign(driven=table.once > 0.5, invents=table.share - table.share_margin >= MANY)


def paired_bursts(run: Record, most: int = 128_000) -> pd.DataFrame:
    """Taylor's exponent for each arm that has one, beside its originals' in as many words.

    That is ``most``, or fewer for a short arm, so that no arm changes the row of another. ``side``
    is 1 if the arm is the burstier beyond the margins, -1 if its originals are, and else 0.
    """
    rows = run["taylor"][run["taylor"].tokens <= most]
    human = rows[rows.text == "human"].rename(columns=lambda c: c.replace("exponent", "human"))
    pairs = rows[rows.text == "model"].merge(human[["arm", "tokens", "human", "human_margin"]])
    pairs = pairs.sort_values("tokens").groupby("arm").last().drop(columns="text")
    gap = pairs.exponent - pairs.human
    clear = gap.abs() > np.hypot(pairs.exponent_margin, pairs.human_margin)
    return pairs.assign(side=np.sign(gap) * clear).sort_values("exponent", ascending=False)


def bursts(run: Record, names: Collection[str] | None = None) -> pd.DataFrame:
    """Taylor's exponent at equal size, for the originals and the arms named (or all with one)."""
    rows = run["taylor"] if names is None else run["taylor"][run["taylor"].arm.isin(names)]
    human = rows[rows.text == "human"].drop_duplicates("tokens").assign(arm="human")
    even = emulated.at_equal_size(pd.concat([human, rows[rows.text == "model"]]), order="exponent")
    return even[["exponent", "exponent_margin", "shuffled", "tokens"]]


def source(run: Record, names: Collection[str]) -> str:
    """The source of the named arms' prompts, and of the human controls among them."""
    parts = run.about.get("arms", {"": run.about}).values()
    asked = (pair for part in parts for pair in part["parameters"]["arms"].items())
    used = {PurePath(how["human"]).name for arm, how in asked if arm in names and "human" in how}
    labels = [label for label, one in run.sources.items() if one["corpus"] in used]
    controls = f". Controls: {'; '.join(labels)}" if labels else ""
    return variations.source(run, names) + controls
