"""Claims H1 to H5, of Lai, Randhawa and Sheridan (2023)."""

from typing import Any

import numpy as np
import pandas as pd

from tokenlaws_book import records
from tokenlaws_book.chapters.what_moves_heaps import fair_tests, variations, which_decoding
from tokenlaws_book.chapters.what_moves_heaps.fair_tests import (
    CONTROLS,
    LEAST_R,
    MANY,
    OTHER_SUBJECTS,
)
from tokenlaws_book.chapters.what_moves_heaps.variations import (
    DECODINGS,
    LADDER,
    POOLED,
    UNRESTRICTED,
)
from tokenlaws_book.claims import CONDITIONS, FAILS, UNTESTED, Finding, verdict
from tokenlaws_book.shared import emulated

CHAPTER = "07_what_moves_heaps"
HUMANS, MODELS = emulated.PUBLISHED.iloc[0], emulated.PUBLISHED.iloc[1:]
SIZES = "at 125M, 1.3B and 2.7B parameters"
STEADY = "falls no more than 0.01 further in the last doubling of the text than in the one before"


def _growth() -> pd.DataFrame:
    return fair_tests.growth(records.load(CHAPTER), DECODINGS + CONTROLS)


def _span(values: pd.Series, form: str) -> str:
    return " to ".join(dict.fromkeys(format(v, form) for v in values.agg(["min", "max"])))


def _printed(column: str, form: str) -> str:
    """A column of Table 1, for the three models."""
    return "{}, {} and {} ".format(*(format(value, form) for value in MODELS[column])) + SIZES


def _scale(rows: pd.DataFrame, models: str = "GPT-Neo 125M") -> str:
    return (
        f"Recorded runs of {models} on {_span(rows.documents, ',.0f')} OHSUMED prompts an arm, "
        f"compared at {_span(rows.tokens, ',.0f')} words. The paper had three sizes of GPT-Neo, "
        f"and {_span(MODELS.tokens / 1e6, '.0f')} million words from each"
    )


def _betas(rows: pd.DataFrame) -> str:
    return ", ".join(f"{r.Index} {r.beta:.3f} ± {r.beta_margin:.3f}" for r in rows.itertuples())


def _among(passes: pd.Series, clause: str) -> dict[str, str]:
    """The verdict from each case's result. ``clause`` has a place for the cases that pass."""
    found = verdict(passes.all(), passes.any())
    condition = clause.format(" or ".join(passes.index[passes]))
    return {"verdict": found, "condition": condition * (found == CONDITIONS)}


def h1() -> Finding:
    run = records.load(CHAPTER)
    sets, r = fair_tests.human_sets(run), records.load("06_heaps_gpt_neo").numbers["human_r"]
    passes = sets.steady & (r >= LEAST_R) & sets.near
    fits = run["orders"][["alpha", "r"]].mean()
    cases = (
        f"{s.Index} {s.beta:.3f} ± {s.beta_margin:.3f} at {s.tokens / 1e6:.0f}M words"
        for s in sets.itertuples()
    )
    names = {
        POOLED: "our three sets together",
        "pubmed_bacteria_lowercase": "the set on bacteria",
    }
    return Finding(
        "PubMed abstracts follow Heaps' law, with β = 0.638",
        f"β = {HUMANS.beta}, α = {HUMANS.alpha} and r = {HUMANS.r} at 72 million words (Table 1).",
        f"β: {'; '.join(cases)}. All together have α = {fits.alpha:.1f} and r = {fits.r:.4f}, and "
        f"chapter 6's sample of OHSUMED has r = {r:.4f}. With punctuation turned into spaces, "
        f"which the paper does not do, all together have β = {sets.spaced[POOLED]:.3f}.",
        f"{run.label_for(*sets.index.drop(POOLED))}. None of them is the paper's set",
        f"r must be at least 0.99 on that sample. A set passes if its slope {STEADY}, and β is "
        "within 0.05 of the paper's, with the paper's cleaning. Holds if every set passes. Under "
        "conditions if any.",
        link=f"{CHAPTER}#human-sets",
        **_among(passes.rename(names), "on {}"),
    )


def h2() -> Finding:
    every = _growth()
    rows, closed = every.loc[DECODINGS], every.loc["closed list"]
    return Finding(
        "GPT-Neo's text follows Heaps' law",
        f"Straight lines on logarithmic axes, with r = {_printed('r', '.4f')} (Fig. 1, Table 1).",
        f"r runs from {rows.r.min():.4f} to {rows.r.max():.4f} over {len(rows)} decodings, and the "
        f"slope is steady in {rows.steady.sum()}. Even draws from a closed list have r = "
        f"{closed.r:.4f}, and their slope is {'' if closed.steady else 'not '}steady.",
        _scale(rows),
        f"A decoding passes if r is at least 0.99, and its slope {STEADY}. The paper quotes r, and "
        "both bars are ours. Holds if every decoding passes. Under conditions if any.",
        link=f"{CHAPTER}#controls",
        **_among(rows.lasting, "when the decoding is {}"),
    )


def h3() -> Finding:
    every, ladder = _growth(), fair_tests.growth(records.load(CHAPTER), LADDER).drop("human")
    rows, others = every.loc[DECODINGS], every.loc[OTHER_SUBJECTS]
    earlier = _among(rows.faster, "when the decoding is {}")
    return Finding(
        "GPT-Neo's vocabulary grows faster than the human one",
        f"β = {_printed('beta', '.3f')}, against {HUMANS.beta:.3f} for the originals (Table 1). "
        "The decoding is not stated.",
        f"β: {_betas(every.loc[[*DECODINGS, 'human']])}. It is above the originals' for "
        f"{ladder.steeper.sum()} of {len(ladder)} Pythia models too. Two remarks, which are no "
        "part of the verdict: a higher β need not mean more words, for the decodings have "
        f"{_span(rows.types, ',.0f')} against the originals' {every.types['human']:,.0f}; and "
        f"human text on another subject reaches β = {others.beta.max():.3f}.",
        _scale(rows),
        "A decoding passes if its β exceeds the originals' by more than the margins, at equal "
        "numbers of words. Holds if every decoding passes. Under conditions if any.",
        link=f"{CHAPTER}#faster",
        earlier="A decoding also had to pass H2, and to have more distinct words than human text "
        "on four other subjects. The paper claims no such thing, so we dropped that after the run. "
        f"By that rule the claim {' '.join(earlier.values()).strip()}.",
        **_among(rows.steeper, "when the decoding is {}"),
    )


def _h4(rows: pd.DataFrame, fully: bool = False) -> str:
    unsure = rows.driven & (rows.share + rows.share_margin >= MANY)
    return verdict(fully, (rows.driven & rows.invents).any(), UNTESTED if unsure.any() else FAILS)


def _causes(row: Any) -> str:
    if np.isnan(row.once):
        return f"{row.Index}, no clear excess"
    kinds = f"{row.share:z.0%} ± {row.share_margin:.0%}" if row.sorted > 0 else "not sorted"
    return f"{row.Index}, {row.once:.0%} and {kinds}"


def h4() -> Finding:
    run = records.load(CHAPTER)
    decodings = which_decoding.judge(run)
    rows, left = fair_tests.causes(run, decodings.index), which_decoding.left(decodings)
    passes, controls = rows.driven & rows.invents, fair_tests.excess(run, CONTROLS)
    found = _h4(rows, bool(left) and passes[left].all())
    cases = {"that Table 1 leaves": rows.loc[left], "that it excludes": rows.drop(left)}
    lists = (
        f"Decodings {k}: {'; '.join(map(_causes, t.itertuples())) or 'none'}."
        for k, t in cases.items()
    )
    guess = rows.loc[[UNRESTRICTED]]
    return Finding(
        "Singletons, many of them not words, cause the excess",
        f"Singletons: {_printed('singletons', ',')}, against {HUMANS.singletons:,} (Table 1). Of "
        "the smallest model's, “a significant portion” were “not recognizable words” (section "
        "3.2).",
        "The singletons' share of the extra distinct words, and the non-words' share of the extra "
        f"singletons. {' '.join(lists)} Non-words are at most {controls.share.max():.0%} of a "
        "control's excess.",
        _scale(rows.join(run["arms"].set_index("arm").documents)),
        "A decoding passes if singletons are over half of its excess, and non-words are a fifth or "
        "more of the extra singletons, beyond the margin. The fifth is our bar. Holds if every "
        "decoding that Table 1 leaves passes. Under conditions if any decoding does. If none does, "
        "not testable if a fifth is within a margin.",
        found,
        f"{CHAPTER}#causes",
        f"when the decoding is {' or '.join(rows.index[passes])}" * (found == CONDITIONS),
        "Only unrestricted sampling was judged, as our guess at the paper's decoding, so the claim "
        f"could at best hold under conditions. By that rule the verdict is: {_h4(guess)}.",
    )


def h5() -> Finding:
    every = variations.with_losses(records.load(CHAPTER), LADDER)
    rows = every.loc[LADDER]
    gap, margins = (rows.beta - every.beta["human"]).abs().to_numpy(), rows.beta_margin.to_numpy()
    # [i, j]: how much nearer to the humans rung j is than rung i, in margins
    nearer = (gap[:, None] - gap) / np.hypot(margins[:, None], margins)
    found = verdict(False, nearer[0, -1] > 1 and np.triu(nearer).min() >= -1, FAILS)
    return Finding(
        "Larger models come closer to the human rate",
        f"β = {_printed('beta', '.3f')}, against {HUMANS.beta:.3f}. The vocabulary falls too, from "
        f"{MODELS.types.iloc[0]:,} words to {MODELS.types.iloc[-1]:,} (Table 1).",
        "The two larger GPT-Neos were not run, and a ladder of Pythia models stands in for them. "
        f"β: {_betas(every)}. From the foot of the ladder to its top, the gap to the humans goes "
        f"from {gap[0]:.3f} to {gap[-1]:.3f}, the vocabulary from {rows.types.iloc[0]:,.0f} words "
        f"to {rows.types.iloc[-1]:,.0f}, and the loss on their abstracts from "
        f"{rows.per_token.iloc[0]:.2f} to {rows.per_token.iloc[-1]:.2f} nats a token.",
        _scale(rows, "Pythia"),
        "The ladder is a stand-in, so at best it holds under conditions: if the top rung is nearer "
        "to the human β than the lowest, and no rung is further than a smaller one, both beyond "
        "the margins. If not, the claim does not hold.",
        found,
        f"{CHAPTER}#losses",
        "with Pythia models standing in for GPT-Neo" * (found == CONDITIONS),
    )


TESTS = (h1, h2, h3, h4, h5)
