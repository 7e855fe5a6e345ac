"""Claims H1 to H5, of Lai, Randhawa and Sheridan (2023)."""

import numpy as np
import pandas as pd

from tokenlaws_book import records
from tokenlaws_book.claims._finding import CONDITIONS, FAILS, UNTESTED, Finding, verdict
from tokenlaws_book.studies import fair_tests, variations
from tokenlaws_book.studies.fair_tests import CONTROLS, LEAST_R, MANY, OTHER_SUBJECTS, SORTED
from tokenlaws_book.studies.variations import DECODINGS, LADDER

CHAPTER = "07_what_moves_heaps"
STEADY = "falls no more than 0.01 further in the last doubling of the text than in the one before"


def _growth() -> pd.DataFrame:
    return fair_tests.growth(records.load(CHAPTER), DECODINGS + CONTROLS)


def _scale(rows: pd.DataFrame, models: str = "GPT-Neo 125M") -> str:
    counts = " to ".join(f"{n:,.0f}" for n in rows.documents.agg(["min", "max"]).unique())
    return (
        f"Recorded runs of {models} on {counts} OHSUMED prompts an arm, compared at "
        f"{rows.tokens.max():,} words. The paper had about 70 million words an arm"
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
    cases = (
        f"{s.Index} {s.beta:.3f} ± {s.beta_margin:.3f} at {s.tokens / 1e6:.0f}M words"
        for s in sets.itertuples()
    )
    names = {
        "all together": "our three sets together",
        "pubmed_bacteria_lowercase": "the set on bacteria",
    }
    return Finding(
        "PubMed abstracts follow Heaps' law, with β = 0.638",
        "β = 0.6381 and r = 0.9997 at 72 million words (Table 1).",
        f"r = {r:.4f} on OHSUMED. β: {'; '.join(cases)}. With punctuation turned into spaces, all "
        f"together give {sets.spaced['all together']:.3f}.",
        f"{run.label_for(*sets.index.drop('all together'))}. None of them is the paper's set",
        f"r must be at least 0.99. A set passes if its slope {STEADY}, and β is within 0.05 of the "
        "paper's, with the paper's cleaning. Holds if every set passes. Under conditions if any.",
        link=f"{CHAPTER}#human-sets",
        **_among(passes.rename(names), "with punctuation deleted, on {}"),
    )


def h2() -> Finding:
    every = _growth()
    rows, closed = every.loc[DECODINGS], every.loc["closed list"]
    return Finding(
        "GPT-Neo's text follows Heaps' law",
        "r = 0.9989 for the smallest model (Fig. 1, Table 1).",
        f"r runs from {rows.r.min():.4f} to {rows.r.max():.4f} over {len(rows)} decodings, and the "
        f"slope is steady in {rows.steady.sum()}. Even draws from a closed list have r = "
        f"{closed.r:.4f}, and their slope is {'' if closed.steady else 'not '}steady.",
        _scale(rows),
        f"A decoding passes if r, the paper's own test, is at least 0.99, and its slope {STEADY}. "
        "Holds if every decoding passes. Under conditions if any.",
        link=f"{CHAPTER}#controls",
        **_among(rows.lasting, "when the decoding is {}"),
    )


def h3() -> Finding:
    every = _growth()
    rows, others = every.loc[DECODINGS], every.loc[OTHER_SUBJECTS]
    return Finding(
        "GPT-Neo's vocabulary grows faster than the human one",
        "β = 0.792 against 0.638, with the decoding not stated (Table 1).",
        f"β: {_betas(every.loc[[*DECODINGS, 'human']])}. The vocabulary runs from "
        f"{rows.types.min():,.0f} words to {rows.types.max():,.0f}, against "
        f"{every.types['human']:,.0f} for the originals. Human text on other subjects reaches "
        f"{others.types.max():,.0f} words, and β = {others.beta.max():.3f}.",
        _scale(rows),
        "A decoding passes if it passes H2, its β exceeds the originals', and its vocabulary "
        "exceeds that of the originals and of human text on four other subjects, all by more than "
        "the margins. Holds if every decoding passes. Under conditions if any.",
        link=f"{CHAPTER}#faster",
        **_among(rows.faster, "when the sampling is {}"),
    )


def h4() -> Finding:
    every, kinds = _growth(), fair_tests.excess(records.load(CHAPTER), [SORTED, *CONTROLS])
    free, human, ours = every.loc["unrestricted"], every.loc["human"], kinds.loc[SORTED]
    share = (free.singletons - human.singletons) / (free.types - human.types)
    driven = free.types > human.types and share > 0.5
    unsure = driven and ours.share + ours.share_margin >= MANY
    found = verdict(False, driven and ours.invents, UNTESTED if unsure else FAILS)
    parts = ours[fair_tests.KINDS] / ours[fair_tests.KINDS].sum()
    return Finding(
        "Singletons, many of them not words, cause the excess",
        "1,482,751 singletons against 420,951 (section 3.2).",
        f"With unrestricted sampling, singletons are {share:.0%} of the excess. Of those extra "
        f"singletons, {ours.share:.0%} ± {ours.share_margin:.0%} are non-words, {parts.markup:.0%} "
        f"markup, {parts.other_subjects:.0%} words of other subjects and {parts.own_subject:.0%} "
        f"words of the subject. Non-words are at most {kinds.share[CONTROLS].max():.0%} of a "
        "control's excess.",
        f"{_scale(every.loc[['unrestricted']])}. Singletons were sorted in a second run, at "
        f"{ours.tokens:,} words",
        "Judged for unrestricted sampling, so at best it holds under conditions: if singletons are "
        "over half of the excess, and non-words are a fifth or more of the extra singletons, "
        "beyond the margin. Not testable if a fifth is within the margin.",
        found,
        f"{CHAPTER}#singletons",
        "when the sampling is unrestricted" * (found == CONDITIONS),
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
        "β = 0.792, 0.732 and 0.723 at 125M, 1.3B and 2.7B parameters (Table 1).",
        "The two larger GPT-Neos were not run, and a ladder of Pythia models stands in for them. "
        f"β: {_betas(every)}. From the foot of the ladder to its top, the gap to the humans goes "
        f"from {gap[0]:.3f} to {gap[-1]:.3f}, and the loss on their abstracts from "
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
