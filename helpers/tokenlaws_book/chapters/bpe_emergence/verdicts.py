"""Claims B1 to B6: those of Berman and Stapleton (2026) that need only counting.

Each takes a run of its chapter, and by default the recorded one.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from tokenlaws_book import records
from tokenlaws_book.claims import CONDITIONS, FAILS, HOLDS, UNTESTED, Finding, verdict
from tokenlaws_book.records import Record
from tokenlaws_book.shared import reading, subsets, word_counts
from tokenlaws_book.shared.boundaries import ACROSS
from tokenlaws_book.shared.setting import RULE, SETTING

DECADES = [0, 10, 100, 1000, reading.DEPTH]
FRESH = (
    "A target is met if the mean of five draws from the test split is within its tolerance, and "
    "missed if the mean's whole 95% interval is outside. Between the two, the draws cannot decide."
)


def _under(condition: str, finding: Finding) -> Finding:
    return replace(finding, condition=condition) if finding.verdict == CONDITIONS else finding


def _verdict(outcomes: Iterable[str], everywhere: object, shaped: object = True) -> str:
    """From the outcomes on fresh draws, and whether every rule and size meets the targets too."""
    found = set(outcomes)
    if not shaped or reading.MISSED in found:
        return FAILS
    return verdict(found == {reading.MET} and everywhere, found == {reading.MET}, UNTESTED)


def _whole(sizes: pd.DataFrame) -> pd.DataFrame:
    return sizes[sizes.documents == sizes.documents.max()].set_index("rule")


def b1(run: Record | None = None) -> Finding:
    run = run or records.load("01_zipf_primer")
    tried = word_counts.settings(run["sizes"], "20newsgroups")
    passed = tried[tried.passes].sort_values(["ranks", "documents"], ascending=[True, False])
    condition = ""
    for best in passed.head(1).itertuples():
        size = f"{best.documents:,.0f} documents" if best.documents < np.inf else "the whole"
        condition = f"a line through {best.ranks}, on {size} of each corpus, under the word rule "
        condition += best.rule.replace("_", " ").join("“”")
    shares = tried.groupby("ranks").passes.agg(["sum", "size"]).itertuples()
    middle, every = (
        ", ".join(
            f"{f.corpus} {f.exponent:.2f} ± {f.exponent_margin:.3f}" for f in fit.itertuples()
        )
        for fit in (run["middle_ranks"], run["all_ranks"])
    )
    return Finding(
        "Word counts of four corpora are close to Zipf's law, 20 Newsgroups most of all",
        "Fitted exponents near 1, on subsets of a size that it does not give (Fig. 1).",
        f"Settings that pass: {' and '.join(f'{n} of {of} over {r}' for r, n, of in shares)}. On "
        f"the whole corpora, the exponents over ranks 10 to 1,000 are: {middle}. Over all ranks: "
        f"{every}.",
        run.label,
        "A setting is a word rule, a size and a range of ranks. It passes if all four mean "
        f"exponents are within {word_counts.ROUGHLY} of 1, and 20 Newsgroups is the nearest in "
        "four draws of five. Holds if every setting passes. Under conditions if one does.",
        verdict(tried.passes.all(), tried.passes.any()),
        "01_zipf_primer#settings-passed",
        "" if tried.passes.all() else condition,
    )


def b2(run: Record | None = None) -> Finding:
    found = (run or records.load("02_entropy_derivation")).numbers
    return Finding(
        "Zipf's law gives the slot entropy in closed form",
        "Eqs. 5 to 17.",
        f"SymPy confirms {found['equations_checked']} steps. On exactly Zipfian counts, Eq. 17 is "
        f"within {found['identity_error']:.0e} nats of the entropy from every anchor.",
        "Symbolic algebra, and ten exact counts",
        "Holds if all 12 steps from Eq. 6 to Eq. 17 are confirmed, and the error is under 1e-9.",
        verdict(found["equations_checked"] == 12 and found["identity_error"] < 1e-9),
        "02_entropy_derivation#closed-form",
    )


def b3(run: Record | None = None) -> Finding:
    run = run or records.load("02_entropy_derivation")
    draws, whole = run["subset"], _whole(run["sizes"])
    judged = reading.judge(draws, reading.WORDS)
    eq17, typical = judged.loc["eq17"], judged.loc["typical"]
    errors = whole.eq17 / whole.measured - 1
    size = f"{run.about['parameters']['subset']:,} posts"
    finding = Finding(
        "On 20 Newsgroups, Eq. 17 is stable and within about 10% at middle ranks",
        "Stable from rank 100 to 2,000, and 8.05 nats at rank 500 (Fig. 2).",
        f"On {size}, split on white space, it gives {eq17.found:.2f} ± {eq17.found_margin:.2f} "
        f"nats at rank 500, where the entropy is {draws.measured.mean():.2f}. Over ranks 100 to "
        f"2,000 its error is typically {typical.found:.1%} ± {typical.found_margin:.1%}, and "
        f"{draws.worst.mean():.0%} at the worst anchor. On all {whole.documents.max():,} posts it "
        f"is {errors.min():.0%} to {errors.max():.0%} too high at rank 500, by word rule.",
        run.label_for("held-out 20newsgroups", "20newsgroups"),
        "The targets are 8.05 ± 0.2 nats at rank 500, and a root-mean-square error of 10% or less "
        f"over ranks 100 to 2,000. {FRESH} Under conditions if the setting that our search found "
        "meets both. Holds if every size and word rule meets the second too.",
        _verdict(judged.outcome, reading.by_size(run["sizes"], reading.WORDS).typical.all()),
        "02_entropy_derivation#reproduction",
    )
    return _under(f"about {size}, with words split on white space", finding)


def b4(run: Record | None = None) -> Finding:
    typing = (run or records.load("01_zipf_primer"))["typing"]
    cases = (
        f"{t.letters} letters, {t.steps:.3f} ± {t.steps_margin:.3f} against {t.eq18:.3f}"
        for t in typing.itertuples()
    )
    return Finding(
        "Random text has exponent ln(M + 1) / ln M",
        "Eq. 18, with M the size of the alphabet.",
        f"The slope of the staircase: {'; '.join(cases)}.",
        "Simulated, 4 million key presses for each alphabet",
        "Holds if every slope is within 2% of the formula.",
        verdict(((typing.steps / typing.eq18 - 1).abs() <= 0.02).all()),
        "01_zipf_primer#typing",
    )


def _fresh(run: Record, column: str) -> tuple[pd.DataFrame, list[str], pd.Series, str]:
    """Means by decade of depth, the outcome at the last, who else meets it, and the draws' size."""
    draws = run["subset"][run["subset"].depth.isin(DECADES)]
    means = subsets.average(draws, "depth", ["exponent", "r_squared", "entropy", "eq17", "error"])
    outcome = reading.outcome(reading.deepest(draws)[column], reading.TOKENS[column])
    met = reading.by_size(run["sizes"], reading.TOKENS)[column]
    return means, [outcome], met, f"{run.about['parameters']['subset']:,} reviews"


def _sizes(met: pd.Series) -> str:
    passed = [f"{size:,}" for size, passes in met[RULE].items() if passes]
    return f"Under that rule, the sizes that meet the target are: {'; '.join(passed) or 'none'}."


def _approaches(exponents: pd.Series) -> bool:
    """Whether the exponent comes nearer to 1 from 0 merges to each power of ten from 100 on."""
    gaps = (exponents[exponents.index.isin([0, *DECADES[2:]])] - 1).abs()
    return bool(gaps.diff().dropna().lt(0).all())


def b5(run: Record | None = None) -> Finding:
    run = run or records.load("03_bpe_emergence")
    means, outcomes, met, size = _fresh(run, "exponent")
    end, whole = means.iloc[-1], _whole(run["sizes"])
    searched = _verdict(outcomes, met.all(), _approaches(means.exponent))
    path = run["trajectory"][run["trajectory"].rule == ACROSS].set_index("depth").exponent
    literal = whole.loc[ACROSS]
    passes = {
        f"all {literal.documents:,.0f} reviews, with merges across spaces": _approaches(path)
        and abs(literal.exponent - 1) <= reading.NEAR_ONE,
        f"the classic boundary rule, on about {size}": searched in (HOLDS, CONDITIONS),
    }
    finding = Finding(
        "BPE drives the least-squares exponent to 1",
        "The exponent converges to 1 by 10,000 merges (Figs. 3 and 4).",
        f"Read most literally, as all {literal.documents:,.0f} reviews (Appendix B) with no "
        f"boundary rule (section 1.2), it falls from {path[0]:.2f} to {literal.exponent:.3f} at "
        f"10,000 merges (R² {literal.r_squared:.2f}). Under the classic rule on {size} it falls "
        f"from {means.exponent[0]:.2f} to {end.exponent:.3f} ± {end.exponent_margin:.3f} (R² "
        f"{end.r_squared:.2f}). {_sizes(met)} On all the reviews the other rules give: "
        f"{', '.join(f'{rule} {v:.2f}' for rule, v in whole.exponent.drop(ACROSS).items())}.",
        run.label_for("held-out imdb", "imdb"),
        "The exponent must come nearer to 1 from 0 merges to 100, 1,000 and 10,000, and the target "
        f"there is 1 ± {reading.NEAR_ONE}. {FRESH} Under conditions if the most literal reading "
        "meets it, or the classic rule at the size that our search found. Holds if every size and "
        "boundary rule does too.",
        verdict(searched == HOLDS, any(passes.values()), searched),
        "03_bpe_emergence#reproduction",
        earlier="Only the reading that our search found could meet the target. By that rule the "
        f"verdict is: {searched}.",
    )
    return _under("; or ".join(name for name, passed in passes.items() if passed), finding)


def b6(run: Record | None = None) -> Finding:
    run = run or records.load("03_bpe_emergence")
    means, outcomes, met, size = _fresh(run, "error")
    end, whole = means.iloc[-1], _whole(run["sizes"])
    slopes = np.diff(means.entropy) / np.diff(means.index)
    marks = run["landmarks"].set_index("rule").loc[RULE]
    finding = Finding(
        "Entropy rises monotonically and concavely with merges, and Eq. 17 follows it",
        "Fig. 5. It offers Eq. 17 for the limit of many merges.",
        f"Under {SETTING}, on {size} at 10,000 merges, the entropy is {end.entropy:.2f} ± "
        f"{end.entropy_margin:.2f} nats and Eq. 17 is {end.error:.1%} ± {end.error_margin:.1%} "
        f"above it. At 1,000 merges it is {means.error[1000]:.0%} above. {_sizes(met)} On all "
        f"{whole.documents.max():,} reviews it is {whole.error[RULE]:.0%} above, and "
        f"{marks.falls:,.0f} of {marks.merges:,.0f} single merges lower the entropy, by at most "
        f"{marks.largest_fall:.3f} nats.",
        run.label_for("held-out imdb", "imdb"),
        "The entropy must rise ever more slowly from each power of ten of depth to the next, and "
        f"the target for Eq. 17 at 10,000 merges is an error of 10% or less. {FRESH} Under "
        "conditions if the classic rule and the stable range meet it at the size that our search "
        "found. Holds if every size and boundary rule does too.",
        _verdict(outcomes, met.all(), (slopes > 0).all() and (np.diff(slopes) < 0).all()),
        "03_bpe_emergence#confirmation",
    )
    return _under(f"{SETTING}, at 10,000 merges on about {size}", finding)


TESTS = (b1, b2, b3, b4, b5, b6)
