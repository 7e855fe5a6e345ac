"""Claims B1 and B4. Their rules are stated in text.md."""

from tokenlaws_book import claims
from tokenlaws_book.chapters.zipf_primer import analysis
from tokenlaws_book.records import Record


def b1(run: Record) -> dict[str, object]:
    """Word counts are close to Zipf's law, and those of 20 Newsgroups are the closest."""
    passes = analysis.settings(run).passes
    return {"verdict": claims.verdict(passes.all(), passes.any()), "passes": passes}


def b4(run: Record) -> dict[str, object]:
    """Random typing has the exponent of Eq. 18."""
    errors = (run["typing"].steps / run["typing"].eq18 - 1).abs()
    return {"verdict": claims.verdict((errors <= 0.02).all()), "worst": errors.max()}
