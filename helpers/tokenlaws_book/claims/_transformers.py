"""Claims B7 to B10: those of Berman and Stapleton (2026) about transformers and independence.

The paper leaves much open, so each claim is tried *as stated* under every setting that its text
allows and that was recorded. A setting counts only if its models beat a 5-gram model of their own
tokens, and, where it was trained with several seeds, if they agree.
"""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from tokenlaws_book import records
from tokenlaws_book.claims._finding import CONDITIONS, FAILS, HOLDS, UNTESTED, Finding
from tokenlaws_book.claims._setting import RULE, SETTING, TOLERANCE
from tokenlaws_book.studies import lineup, local_attention, model_entropy
from tokenlaws_book.studies.boundaries import ACROSS
from tokenlaws_book.studies.local_attention import falls

FOUR, FIVE = "04_transformer_entropies", "05_attention_iid"
DEPTHS, WHOLE = (100, 1000, 10_000), 25_000  # the paper's depths, and IMDB's train split
SCHEME = (
    "A setting counts if its models beat the 5-gram and its seeds agree. The claim holds under "
    "conditions if it passes in one that counts. Any other verdict needs the classic rule on the "
    "whole train split to count: then it holds if it passes in all, and does not if in none."
)
Test = Callable[[str], dict[str, bool]]  # whether an arm passes, under each reading


def _outcomes(test: Test, rules: Sequence[str], depths: Sequence[int]) -> pd.DataFrame:
    """For each setting that counts: its name, whether it ``passed``, and if it is ``decisive``."""
    models, rows = model_entropy.joined(records.load(FOUR)), []
    models = models[models.rule.isin(rules) & models.depth.isin(depths)]
    for (rule, documents), seeds in models.groupby(["rule", "documents"]):
        if set(seeds.depth) == set(depths) and seeds.beats.all():
            name = f"{documents:,.0f} reviews" + f", {rule}" * (len(rules) > 1)
            for reading, passed in pd.DataFrame(map(test, seeds.arm.unique())).items():
                if passed.nunique(dropna=False) == 1:
                    rows.append((f"{name}{reading}", passed[0], (rule, documents) == (RULE, WHOLE)))
    return pd.DataFrame(rows, columns=["setting", "passed", "decisive"])


def _judge(outcomes: pd.DataFrame, shared: str = "") -> dict[str, str]:
    decisive, passed = outcomes.decisive.any(), outcomes.passed
    if not passed.any():
        return {"verdict": FAILS if decisive else UNTESTED}
    if decisive and passed.all():
        return {"verdict": HOLDS}
    return {"verdict": CONDITIONS, "condition": shared + outcomes.setting[passed].iloc[0]}


def _tally(outcomes: pd.DataFrame) -> str:
    if len(outcomes):
        return f"It passes in {outcomes.passed.sum()} of the {len(outcomes)} settings that count."
    main = lineup.arm(model_entropy.joined(records.load(FOUR)))
    misses = (
        f" At {row.depth:,} merges the loss is {row.loss:.3f}, the 5-gram's {row.kneser_ney:.3f}."
        for row in main[~main.beats].itertuples()
    )
    return f"No setting counts.{''.join(misses)}"


def _data() -> str:
    given = records.load(FOUR).about["parameters"]
    tokens = given["steps"] * given["batch_size"] * given["context"]
    return (
        f"The paper's model, trained on IMDB's train split for {tokens / 1e6:.0f} million tokens "
        f"at each depth, with two seeds, and scored on {given['held_out']:,} test reviews; and "
        "trained on 1,000 reviews until it overfits"
    )


def _series(values: Any, digits: int = 2) -> str:
    return ", ".join(f"{value:.{digits}f}" for value in values)


def b7() -> Finding:
    models = model_entropy.joined(records.load(FOUR))

    def test(arm: str) -> dict[str, bool]:
        found = {}
        for text in ("held-out", "generated"):
            rows = model_entropy.ratios(lineup.arm(models, arm), text == "generated")
            for reading, name in model_entropy.READINGS.items():
                ratio = rows[reading]
                ends = abs(ratio[100] / 3 - 1) <= 0.25 and abs(ratio[10_000] - 1) <= TOLERANCE
                found[f", {name}, on {text} text"] = ends and ratio.is_monotonic_decreasing
        return found

    outcomes, main = _outcomes(test, [RULE], DEPTHS), model_entropy.ratios(lineup.arm(models))
    each = (f"{_series(main[c])} for {name}" for c, name in model_entropy.READINGS.items())
    return Finding(
        "Eq. 16 is about three times a model's entropy at 100 merges, and agrees at 10,000",
        "The prediction approaches the entropy from above (Fig. 6).",
        f"At 100, 1,000 and 10,000 merges, the prediction over the predictive entropy is "
        f"{'; '.join(each)}. {_tally(outcomes)}",
        _data(),
        "Passes if the ratio falls at each step, from within 25% of 3 to within 10% of 1, under "
        "the classic rule. The settings are the corpus's size, three readings of the prediction, "
        f"and held-out or generated text. {SCHEME}",
        link=f"{FOUR}#figure-6",
        **_judge(outcomes, f"{SETTING}, for "),
    )


def b8() -> Finding:
    models = model_entropy.joined(records.load(FOUR))
    deepest = models[(models.rule == RULE) & (models.depth == 10_000)].set_index("arm")
    errors = model_entropy.eq17_errors(deepest)

    def test(arm: str) -> dict[str, bool]:
        return {
            f" and the {text}'s counts": abs(e) <= TOLERANCE for text, e in errors.loc[arm].items()
        }

    outcomes, main = _outcomes(test, [RULE], [10_000]), deepest.loc[lineup.MAIN]
    cases = (f"{row.corpus:+.1%} or {row['sample']:+.1%} ({arm})" for arm, row in errors.iterrows())
    return Finding(
        "The entropy of sampled text approaches Eq. 17",
        "Expected at large depths (Eq. 22).",
        f"At 10,000 merges, {main.length:,.0f} sampled tokens have "
        f"{main['sampled, corrected']:.2f} ± {main.margin:.2f} nats, and the corpus has "
        f"{main.unigram_entropy:.2f}. From the corpus's counts or the sample's own, Eq. 17 is off "
        f"by {', '.join(cases)}. {_tally(outcomes)}",
        _data(),
        "Passes if Eq. 17 is within 10% of the bias-corrected sampled entropy at 10,000 merges, "
        "under the classic rule. The settings are the corpus's size, and Eq. 17 from the corpus's "
        f"counts or the sample's own. {SCHEME}",
        link=f"{FOUR}#sampled",
        **_judge(outcomes, f"{SETTING}, for "),
    )


def b9() -> Finding:
    run = records.load(FIVE)
    trends = local_attention.trends(run)

    def test(arm: str) -> dict[str, bool]:
        rows = trends[trends.arm == arm]
        passed = rows["mean"] & rows.variance & (rows.heads == rows.all_heads)
        return dict(zip(", measuring the " + rows.reading, passed, strict=True))

    outcomes = _outcomes(test, [RULE, ACROSS], DEPTHS)
    pooled = local_attention.pooled(local_attention.trained(run))
    usual = trends[trends.arm == lineup.MAIN].iloc[0]
    return Finding(
        "The mean and variance of local attention fall with depth, in every head",
        "Fig. 7.",
        f"At 100, 1,000 and 10,000 merges the pooled mean weight is {_series(pooled['mean'], 3)}, "
        f"and the variance {_series(pooled.variance, 4)}. Even attention has a mean of "
        f"{run['uniform']['mean'][0]:.3f}. Both fall at each step in {usual.heads} of "
        f"{usual.all_heads} heads. {_tally(outcomes)}",
        _data(),
        "Passes if both fall at each step: pooled, by more than the margins, and in every head, "
        "with heads matched by their order within a layer. The settings are the corpus's size, the "
        "classic rule or merges across spaces, and the weights within 1, 5 or 16 tokens, the "
        f"weights at equal text or the size of the raw scores. {SCHEME}",
        link=f"{FIVE}#trends",
        **_judge(outcomes),
    )


def b10() -> Finding:
    run, rules = records.load(FIVE), [RULE, ACROSS]
    real, made = (run[t].query("lag == 1").groupby("rule") for t in ("information", "created"))
    falling = {rule: falls(real.get_group(rule), "corrected") for rule in rules}

    def test(arm: str) -> dict[str, bool]:
        gaps = lineup.arm(run["gaps"], arm)
        return {"": falling[gaps.rule.iloc[0]] and falls(gaps, "per_token")}

    judged = _judge(_outcomes(test, rules, DEPTHS)) if any(falling.values()) else {"verdict": FAILS}
    cases = (
        f"{_series(real.get_group(rule).corrected)} nats ({rule}), where BPE on shuffled "
        f"characters makes {_series(made.get_group(rule).corrected)}"
        for rule in rules
    )
    known = run["sources"].pivot(index="depth", columns="order", values="per_token")
    sources = (f"{one[100]:.2f} to {one[10_000]:.2f} (order {k})" for k, one in known.items())
    gaps = lineup.arm(run["gaps"]).per_token
    shares = gaps / lineup.arm(records.load(FOUR)["models"]).unigram_entropy
    return Finding(
        "Deeper tokenisation brings tokens closer to independence",
        "Inferred from attention (section 4.2).",
        f"At 100, 1,000 and 10,000 merges, neighbouring tokens share {'; and '.join(cases)}. "
        "The estimates err low, so read them as lower bounds. In the paper's favour, what a model "
        f"gains from the context is {', '.join(f'{share:.0%}' for share in shares)} of a token's "
        "entropy. From 100 merges to 10,000, the whole dependence in Markov sources "
        f"goes from {', '.join(sources)} nats a token.",
        f"{real.get_group(RULE).tokens.max() / 1e6:.1f} million tokens of IMDB at each depth under "
        f"the classic rule, and {real.get_group(ACROSS).tokens.max() / 1e6:.1f} across spaces",
        "Passes if the information between neighbours, at equal numbers of tokens, and the gap per "
        "token between unigram and model loss both fall at each step. Does not hold, whatever the "
        "models say, if the information falls neither under the classic rule nor across spaces. "
        f"Otherwise: {SCHEME[0].lower()}{SCHEME[1:]}",
        link=f"{FIVE}#information",
        **judged,
    )


TESTS = (b7, b8, b9, b10)
