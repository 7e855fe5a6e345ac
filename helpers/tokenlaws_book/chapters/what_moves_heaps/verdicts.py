"""Claims H1 to H5, of Lai, Randhawa and Sheridan (2023)."""

from tokenlaws_book import claims, records
from tokenlaws_book.chapters.what_moves_heaps import analysis
from tokenlaws_book.chapters.what_moves_heaps.analysis import CONTROLS, DECODINGS, MORE_DECODINGS
from tokenlaws_book.records import Record


def h1(run: Record) -> dict[str, object]:
    sets = analysis.human_sets(run)
    r = records.load("06_heaps_gpt_neo").numbers["human_r"]
    passes = sets.steady & sets.near & (r >= analysis.LEAST_R)
    verdict = claims.verdict(passes.all(), passes.any())
    return {"verdict": verdict, "sets": sets, "r": r, "passing": sets.index[passes]}


def _each_decoding(run: Record, test: str) -> dict[str, object]:
    every = analysis.growth(run, DECODINGS + CONTROLS)
    passes = every.loc[DECODINGS, test]
    verdict = claims.verdict(passes.all(), passes.any())
    return {"verdict": verdict, "every": every, "passing": passes.index[passes]}


def h2(run: Record) -> dict[str, object]:
    return _each_decoding(run, "follows")


def h3(run: Record) -> dict[str, object]:
    return _each_decoding(run, "steeper")


def h4(run: Record) -> dict[str, object]:
    rows = analysis.causes(run, DECODINGS + MORE_DECODINGS)
    passes = rows.result == "passes"
    otherwise = claims.UNTESTED if "undecided" in set(rows.result) else claims.FAILS
    verdict = claims.verdict(passes.all(), passes.any(), otherwise)
    return {"verdict": verdict, "rows": rows, "passing": rows[passes]}


def h5(run: Record) -> dict[str, object]:
    """The claim is about three sizes of GPT-Neo, and the record has only the smallest."""
    return {"verdict": claims.UNTESTED, "sizes": analysis.model_sizes(run)}
