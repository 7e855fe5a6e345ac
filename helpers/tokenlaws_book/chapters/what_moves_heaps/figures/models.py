"""What the model does to a vocabulary: its size, its prompt, chat training, and newer models."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tokenlaws import figures
from tokenlaws_book.chapters.what_moves_heaps import variations
from tokenlaws_book.chapters.what_moves_heaps.fair_tests import HEADINGS
from tokenlaws_book.chapters.what_moves_heaps.figures._shared import (
    draw_arms,
    either,
    exhibits,
    generated,
    in_numbers,
    source,
)
from tokenlaws_book.chapters.what_moves_heaps.variations import (
    CHAT,
    LADDER,
    SECOND_RUN,
    UNRESTRICTED,
)
from tokenlaws_book.records import Record
from tokenlaws_book.shared import emulated

_RUNGS = [*LADDER, "unrestricted"]  # the last is GPT-Neo 125M
_PROMPTS = ["unrestricted", "20-word prompt", "cleaned prompt"]

_scored = either(_RUNGS, lambda run: list(run["losses"].scored))
_chatting = either(CHAT, generated)


def _by_model(run: Record) -> pd.DataFrame:
    """Beside the ladder, the humans are its own originals, as they are for H5."""
    rows = variations.with_losses(run, names := _scored(run))
    if names == _RUNGS:
        return pd.concat([rows.drop("human"), variations.with_losses(run, LADDER).tail(1)])
    return rows


def _loss_source(run: Record) -> str:
    return f"{source(_scored)(run)}. Loss on {run['losses'].documents.max()} of them"


def _newer_source(run: Record) -> str:
    sizes = run["newer"].tokens
    label = variations.label(run, run.about["parameters"]["paired"], -1)
    return f"{label}, at equal lengths of {sizes.min():,} to {sizes.max():,} words"


@exhibits.table(
    "Each model's vocabulary at equal length, beside its loss on the human text.",
    finding="The top of the ladder is nearer to the human β than its foot.",
    on=_loss_source,
    headings=HEADINGS,
)
def losses(run: Record) -> pd.DataFrame | None:
    if "losses" not in run.tables or not generated(run):
        return None
    return _by_model(run).filter(regex="^(beta|types|per_|tokens)").convert_dtypes()


@exhibits.figure(
    "Vocabulary growth (left), and Heaps' exponent at equal length (right), with 95% margins.",
    "Growth curves and exponents for six models and the human abstracts.",
    finding="Five Pythia models, and GPT-Neo 125M (unrestricted), are all far above the humans.",
    on=source(lambda run: _RUNGS),
    live=False,
)
def size(run: Record) -> Axes:
    return draw_arms(run, _RUNGS)


@exhibits.text()
def size_said(run: Record) -> str:
    rungs, paper = _by_model(run), emulated.PUBLISHED.beta
    small, like, large = (rungs.loc[name] for name in ("pythia-70m", "pythia-160m", "pythia-1.4b"))
    neo, people = rungs.loc["unrestricted"], rungs.loc["human"]
    closed = (like.beta - large.beta) / (like.beta - people.beta)
    doubt = np.hypot((1 - closed) * like.beta_margin, large.beta_margin) / (like.beta - people.beta)
    return f"""
From 70 million parameters to 1.4 billion, the loss falls from {small.per_token:.2f} to
{large.per_token:.2f} nats a token. At {small.tokens:,.0f} words, β falls from {small.beta:.3f} ±
{small.beta_margin:.3f} to **{large.beta:.3f} ± {large.beta_margin:.3f}**, against the human
{people.beta:.3f}. So larger models do come nearer, as the paper says. Loss is not the whole
story, though: the first step lowers it the most, and hardly lowers β. Nor can we tell the last two
rungs apart. Each rung is one trained model, so the margins cover the text that was drawn, and not
the luck of training.

GPT-Neo has another tokeniser, so compare its loss by the character. There it is level with Pythia
160M ({neo.per_character:.3f} and {like.per_character:.3f}), and so is its β. From that rung to the
top, {closed:.0%} ± {doubt:.0%} of the gap to the humans closes. The paper's step from 125M to 1.3B
closes {(paper[1] - paper[2]) / (paper[1] - paper[0]):.0%}, in far more text. Size is a slow remedy:
our largest model still has {large.types / people.types:.1f} times the human vocabulary.
"""


@exhibits.text()
def precision_said(run: Record) -> str:
    def both(*arms: str) -> str:
        one, two = variations.compare(run, arms).loc[list(arms)].itertuples()
        kinds = run["arms"].set_index("arm").precision[list(arms)]
        return (
            f"in `{'` and `'.join(kinds)}`, at {one.tokens:,} words: β is {one.beta:.3f} ± "
            f"{one.beta_margin:.3f} and {two.beta:.3f} ± {two.beta_margin:.3f}, with "
            f"{one.types:,.0f} ± {one.types_margin:,.0f} and {two.types:,.0f} ± "
            f"{two.types_margin:,.0f} distinct words"
        )

    return f"""
As a check, two models were each run in two precisions.

- Pythia 70M {both("pythia-70m, float32", "pythia-70m")}.
- GPT-Neo {both(UNRESTRICTED, SECOND_RUN)}.
"""


@exhibits.table(
    "Other prompts, beside five words as written (unrestricted). The decoding is the same.",
    on=source(lambda run: _PROMPTS),
    live=False,
    headings=HEADINGS,
)
def prompts(run: Record) -> pd.DataFrame:
    return in_numbers(run, _PROMPTS)


@exhibits.table(
    "Each model against its originals, at equal numbers of words: as written, and with the "
    "documents cut to the same lengths.",
    on=source(_chatting),
    headings=HEADINGS,
)
def chat(run: Record) -> pd.DataFrame | None:
    return run["gaps"][run["gaps"].arm.isin(_chatting(run))] if "gaps" in run.tables else None


@exhibits.text()
def chat_said(run: Record) -> str:
    gaps = run["gaps"].set_index(["arm", "lengths"])
    base, tuned = (gaps.loc[name] for name in CHAT)
    return f"""
SmolLM2 has 135 million parameters. Its base model continued the opening words, and its chat version
was asked to "Write a medical abstract that begins" with them. Both sampled without restriction. The
base model has **{base.ratio["as written"]:.2f}** times the human vocabulary, and the chat model
**{tuned.ratio["as written"]:.2f}** times. So being tuned and asked removes about half of the
excess, and we cannot tell which of the two does it.

Length explains little here. The documents of the two models average
{base.length["as written"]:.0f} and {tuned.length["as written"]:.0f} words, against the human
{base.human_length["as written"]:.0f}. Cut alike, the ratios are {base.ratio["cut alike"]:.2f} and
{tuned.ratio["cut alike"]:.2f}. A chat model is seldom sampled without restriction, though, and a
restriction can turn an excess into a deficit.
"""


@exhibits.figure(
    "The gap in β (left) and the ratio of vocabularies (right) for each model and domain, with 95% "
    "margins. The dotted lines are the humans.",
    "Dot plots of the gap in β and the ratio of vocabularies, for each model and domain.",
    finding="In these samples, most models use fewer distinct words than people do.",
    on=_newer_source,
)
def newer(run: Record) -> Axes | None:
    if "newer" not in run.tables:
        return None
    rows = run["newer"].assign(pair=lambda t: t.model.astype(str) + ", " + t.domain.astype(str))
    rows = rows.sort_values("pair")
    left, right = figures.panels(2, height=4.2, sharey=True)
    figures.forest(rows, "gap", "pair", ax=left).set_xlabel("Model's β less the humans'")
    figures.forest(rows, "ratio", "pair", ax=right).set_xlabel("Model's vocabulary / the humans'")
    left.axvline(0, color="0.4", linestyle=":")
    right.axvline(1, color="0.4", linestyle=":")
    return left


@exhibits.text()
def newer_said(run: Record) -> str:
    rows = run["newer"]
    return f"""
Of the {len(rows)} pairs, the model's vocabulary is clearly smaller in
{np.sum(rows.ratio + rows.ratio_margin < 1)} and clearly larger
in {np.sum(rows.ratio - rows.ratio_margin > 1)}. An excess of new words is not a general mark of
machine text.
"""
