"""Claims B2 and B3. Their rules are stated in text.md."""

from tokenlaws_book import claims
from tokenlaws_book.chapters.entropy_derivation import analysis
from tokenlaws_book.records import Record
from tokenlaws_book.shared import targets


def b2(run: Record) -> dict[str, object]:
    """Zipf's law gives the entropy in closed form."""
    sound = run.numbers["equations_checked"] == 12 and run.numbers["identity_error"] < 1e-9
    return {"verdict": claims.verdict(sound)}


def b3(run: Record) -> dict[str, object]:
    """On 20 Newsgroups, Eq. 17 is within about 10% at middle ranks."""
    met = targets.met_by_size(run["sizes"], "typical", analysis.TARGETS["typical"])
    return {"verdict": targets.verdict(set(analysis.judged(run).outcome), met.all())}
