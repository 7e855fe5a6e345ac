"""Claims B7 to B10: those of Berman and Stapleton (2026) about transformers and independence."""

from typing import Any

from tokenlaws_book import records
from tokenlaws_book.chapters.attention_iid import every_head, local_attention, neighbours
from tokenlaws_book.chapters.attention_iid.local_attention import falls
from tokenlaws_book.claims import CONDITIONS, FAILS, UNTESTED, Finding, verdict
from tokenlaws_book.shared import lineup, model_entropy
from tokenlaws_book.shared.boundaries import ACROSS
from tokenlaws_book.shared.gate import DEPTHS, FIVE, FOUR, SCHEME, UNBROKEN, judge, outcomes, tally
from tokenlaws_book.shared.setting import RULE, SETTING, TOLERANCE

THREE = "03_bpe_emergence"


def _shallow(arm: str) -> Any:
    return lineup.arm(model_entropy.joined(records.load(FOUR)), arm).loc[100]


def _data() -> str:
    given = records.load(FOUR).about["parameters"]
    millions = given["batch_size"] * given["context"] / 1e6
    longer = _shallow(lineup.LONGER).steps * millions
    return (
        f"The paper's model, trained on IMDB's train split for {given['steps'] * millions:.0f} "
        f"million tokens at each depth, with two seeds, and again for {longer:.0f} million at 100 "
        f"merges, and scored on {given['held_out']:,} test reviews; and trained on 1,000 reviews "
        "until it overfits"
    )


def _series(values: Any, digits: int = 2) -> str:
    return ", ".join(f"{value:.{digits}f}" for value in values)


def _percents(values: Any) -> str:
    return ", ".join(f"{value:.0%}" for value in values)


def _earlier(rule: str, judged: dict[str, str]) -> str:
    return f"{rule}. By that rule the verdict is: {judged['verdict']}."


def b7() -> Finding:
    models = lineup.completed(model_entropy.joined(records.load(FOUR)))

    def test(arm: str) -> dict[str, bool]:
        found = {}
        for text in ("held-out", "generated"):
            rows = model_entropy.ratios(lineup.arm(models, arm), text == "generated")
            for reading, name in model_entropy.READINGS.items():
                ratio = rows[reading]
                ends = abs(ratio[100] / 3 - 1) <= 0.25 and abs(ratio[10_000] - 1) <= TOLERANCE
                found[f", {name}, on {text} text"] = ends and ratio.is_monotonic_decreasing
        return found

    found, main = outcomes(test, [RULE], DEPTHS), model_entropy.ratios(lineup.arm(models))
    each = (f"{_series(main[c])} for {name}" for c, name in model_entropy.READINGS.items())
    deep = main.loc[10_000]
    return Finding(
        "Eq. 16 is about three times a model's entropy at 100 merges, and agrees at 10,000",
        "Too high by “approximately three times” at 100 merges, it approaches the entropy from "
        "above, “agreeing remarkably strongly in the large recursion depth limit” (Fig. 6).",
        f"At 100, 1,000 and 10,000 merges, the prediction over the predictive entropy is "
        f"{'; '.join(each)}. {tally(found)} In the paper's favour, the ratio does fall, and the "
        "first starts near 3. The agreement is judged on the deepest model, whose loss of "
        f"{deep.loss:.2f} ± {deep.loss_margin:.2f} is far below even the unbroken 5-gram's "
        f"{deep.kneser_ney:.2f}.",
        _data(),
        "Passes if the ratio falls at each step, from within 25% of 3 to within 10% of 1, under "
        "the classic rule. The settings are the corpus's size, the shallowest model's training, "
        f"three readings of the prediction, and held-out or generated text. {SCHEME}",
        link=f"{FOUR}#figure-6",
        earlier=_earlier(UNBROKEN, judge(outcomes(test, [RULE], DEPTHS, earlier=True))),
        **judge(found, f"{SETTING}, for "),
    )


def b8() -> Finding:
    errors = model_entropy.deepest_errors(records.load(FOUR), records.load(THREE))

    def test(arm: str, margins: bool = True) -> dict[str, bool | None]:
        row, found = errors.loc[arm], {}
        for text in ("corpus", "sample"):
            excess = abs(row[text]) - TOLERANCE
            unsure = margins and 0 < excess <= row[f"{text}_margin"]
            found[f" and the {text}'s counts"] = None if unsure else bool(excess <= 0)
        return found

    found, main = outcomes(test, [RULE], [10_000]), errors.loc[lineup.MAIN]
    bare = outcomes(lambda arm: test(arm, False), [RULE], [10_000], earlier=True)
    cases = (
        f"{row.corpus:+.1%} ± {row.corpus_margin:.1%} or {row['sample']:+.1%} ({arm})"
        for arm, row in errors.iterrows()
    )
    return Finding(
        "The entropy of sampled text approaches Eq. 17",
        "“One expects” it in the limit of many merges and independent tokens (section 4.1). The "
        "paper gives no measurement of its own.",
        f"At 10,000 merges, {main.length:,.0f} sampled tokens have "
        f"{main['sampled, corrected']:.2f} ± {main.margin:.2f} nats, and the corpus has "
        f"{main.unigram_entropy:.2f}. From the corpus's counts or the sample's own, Eq. 17 is off "
        f"by {', '.join(cases)}. {tally(found)}",
        _data(),
        "Passes if Eq. 17 is within 10% of the bias-corrected sampled entropy at 10,000 merges, "
        "under the classic rule. It is undecided if it misses by less than its margin, which on "
        "1,000 reviews includes the luck of drawing them. The settings are the corpus's size, and "
        f"Eq. 17 from the corpus's counts or the sample's own. {SCHEME}",
        link=f"{FOUR}#sampled",
        earlier=_earlier(
            "Margins played no part, and a setting whose seeds disagree was left out", judge(bare)
        ),
        **judge(found, f"{SETTING}, for "),
    )


def _every_head() -> str:
    found = every_head.counted(every_head.changes(records.load(FIVE)))
    result = verdict(
        found.fall == found.heads, otherwise=FAILS if found.rise > found.chance else UNTESTED
    )
    return (
        "The paper adds that “the same behaviour is manifest in each attention head "
        f"independently”. Verdict: {result}. Of {found.heads} heads, matched by their order within "
        f"a layer, {found.fall} fall in mean and variance at each step by more than their two "
        f"seeds ever differ, and {found.rise} rise somewhere by more than that. It would hold if "
        f"all fell, and does not if more rise than the {found.chance} that chance allows."
    )


def b9() -> Finding:
    run, rules = records.load(FIVE), [RULE, ACROSS]
    trends = local_attention.trends(run)

    def test(arm: str, heads: bool = False) -> dict[str, bool]:
        rows = trends[trends.arm == arm]
        passed = rows["mean"] & rows.variance & (rows.heads >= rows.all_heads * heads)
        return dict(zip(", measuring the " + rows.reading, passed, strict=True))

    found = outcomes(test, rules, DEPTHS)
    judged, raw = judge(found), found.setting.str.endswith(local_attention.RAW)
    if judged["verdict"] == CONDITIONS and found.passed[~raw].all():
        judged["condition"] = (
            "attention measured by its weights, as in Fig. 7, and pooled over heads"
        )
    pooled = local_attention.pooled(local_attention.trained(run))
    shallow, longer = _shallow(lineup.MAIN), _shallow(lineup.LONGER)
    return Finding(
        "The mean and variance of local attention fall with depth",
        "Histograms of the “local normalised off-diagonal elements”, pooled over heads (Fig. 7).",
        f"At 100, 1,000 and 10,000 merges the pooled mean weight is {_series(pooled['mean'], 3)}, "
        f"and the variance {_series(pooled.variance, 4)}. Even attention has a mean of "
        f"{run['uniform']['mean'][0]:.3f}. {tally(found)} The size of the raw scores falls in "
        f"{found.passed[raw].sum()} of its {raw.sum()}. The gate is narrow at 100 merges, where "
        f"the loss is {shallow.loss:.3f} and the 5-gram's {shallow.windowed:.3f}. Trained "
        f"longer, that model reaches {longer.loss:.3f}, and makes settings of its own.",
        _data(),
        "Passes if both fall at each step, by more than the margins. The settings are the corpus's "
        "size, the shallowest model's training, the classic rule or merges across spaces, and the "
        "weights within 1, 5 or 16 tokens, the weights at equal text or the size of the raw "
        f"scores. {SCHEME}",
        link=f"{FIVE}#trends",
        earlier=_earlier(
            f"Both had to fall in every head too. {UNBROKEN}",
            judge(outcomes(lambda arm: test(arm, True), rules, DEPTHS, earlier=True)),
        ),
        apart=_every_head(),
        **judged,
    )


def b10() -> Finding:
    run, rules = records.load(FIVE), [RULE, ACROSS]
    measures = lineup.completed(neighbours.measures(run, records.load(FOUR)))

    def test(arm: str) -> dict[str, bool]:
        rows = lineup.arm(measures, arm)
        return {f": {name}": falls(rows, column) for column, name in neighbours.MEASURES.items()}

    def in_nats(arm: str) -> dict[str, bool]:
        return {"": all(falls(lineup.arm(measures, arm), column) for column in ("pairs", "gap"))}

    found, main = outcomes(test, rules, DEPTHS), lineup.arm(measures)
    judged = judge(found)
    if "condition" in judged:
        judged["condition"] = "dependence measured as " + judged["condition"].partition(": ")[2]
    falling = any(falls(lineup.arm(measures, arm), "pairs") for arm in (lineup.MAIN, ACROSS))
    earlier = judge(outcomes(in_nats, rules, DEPTHS, True)) if falling else {"verdict": FAILS}
    known = run["sources"].pivot(index="depth", columns="order", values="per_token")
    sources = (f"{one[100]:.2f} to {one[10_000]:.2f} (order {k})" for k, one in known.items())
    short = (run["bias"].truth - run["bias"].corrected)[run["bias"].depth == 10_000]
    return Finding(
        "Deeper tokenisation brings tokens closer to independence",
        "Attention “suggest[s] that deeper tokenisation reduces local token–token correlations” "
        "(sections 4.2 and 5). It names no direct measure.",
        "At 100, 1,000 and 10,000 merges, what a model gains from the whole context is "
        f"{_percents(main.gap_share)} of a token's entropy, or {_series(main.gap)} nats. "
        f"Neighbours share {_percents(main.pairs_share)}, or {_series(main.pairs)} nats. "
        f"{tally(found)} All are lower bounds: on simulated twins of the deepest stream, the last "
        f"estimate is {short.min():.2f} to {short.max():.2f} nats short. From 100 merges to "
        f"10,000, the whole dependence in Markov sources goes from {', '.join(sources)} nats a "
        "token.",
        f"{_data()}. Pairs are counted in "
        f"{neighbours.main(run, 'information').tokens.max() / 1e6:.1f} million tokens at each "
        "depth",
        "Passes if the dependence falls at each step. The settings are the corpus's size, the "
        "shallowest model's training, the classic rule or merges across spaces, and four measures: "
        "the information in one neighbour or in the whole context, each in nats or as a share of a "
        f"token's entropy. {SCHEME}",
        link=f"{FIVE}#information",
        earlier=_earlier(
            "Both measures had to fall in nats, and shares did not count. We wrote that rule after "
            "we had seen the information between neighbours rise, and the one before it had let a "
            "fall for each character count",
            earlier,
        ),
        **judged,
    )


TESTS = (b7, b8, b9, b10)
