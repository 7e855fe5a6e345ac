"""The facts that a paper would need, as one paragraph."""

from collections.abc import Iterator

from tokenlaws import __version__, bpe, cautions, copies, description
from tokenlaws.description import Text
from tokenlaws.report._measure import Results, Settings

_RULES = {
    "words": "runs of letters and digits, with inner apostrophes",
    "elision": "runs of letters and digits, with French and Italian elisions as words of their own",
    "unicode": "Unicode's word breaks, from ICU",
}


def _corpus(text: Text) -> str:
    size = f"{text.size:,} words of {len(text.counts):,} types"
    if not text.docs:
        return f"{text.name} (a list of {size})"
    column = f", from the column {text.docs.column}" if text.docs.column else ""
    read = f"{len(text.docs):,} documents{column}; {size}; digest {text.docs.fingerprint}"
    return f"{text.name} ({read})"


def _sentences(results: Results, settings: Settings) -> Iterator[str]:
    tables, written = results.tables, [text for text in results.texts if text.docs]
    yield f"With tokenlaws {__version__} (seed {settings.seed}), we measured"
    yield f"{'; '.join(map(_corpus, results.texts))}."
    for rule in dict.fromkeys(text.rule for text in written):
        meaning = f" ({_RULES[rule]})" if rule in _RULES else ""
        names = [text.name for text in written if text.rule == rule]
        subject = "The text" if len(names) == len(written) else f"The text of {', '.join(names)}"
        yield f"{subject} was lower-cased, and cut into words by the rule “{rule}”{meaning}."
    if "copies" in tables:
        yield (
            "A document counted as a copy if it had the same words as another, or shared half of "
            f"its words with a longer one in runs of at least {copies.RUN}. Where copies held "
            f"{cautions.MATTERS:.0%} of a corpus's words or more, the summary and predictions left "
            "them out."
        )
    for _, parts, _ in cautions.sentences(results.cautions):
        yield from (f"In {names}, {finding}." for names, finding in parts)
    first, last = description.MIDDLE
    yield (
        f"Zipf's exponent is the least-squares slope of log count on log rank, over ranks {first} "
        f"to {last:,}. Entropy is that of the word counts, in nats."
    )
    if "heaps" in tables:
        yield (
            "Heaps' exponent is the least-squares slope of log types on log words, on the growth "
            "curve averaged over all orders of the documents (of the words, for a list)."
        )
    yield (
        "Margins are 95% intervals from random halves, and take documents to be independent "
        f"(words, in a list; passages of 100 words, below {cautions.LEAST_DOCUMENTS} documents)."
    )
    if (gaps := results.basis("differences")) is not None:
        yield (
            f"Corpora were compared at {gaps.tokens.iloc[0]:,} words each. There, margins on "
            "documents are from a jackknife, and a gap is called clear if Welch's test rejects at "
            f"5% after Holm's correction for all {len(gaps):,} tests."
        )
    if "prediction" in tables:
        yield "Vocabularies were predicted by letting the growth curve's slope go on falling."
    if "trajectory" in tables:
        yield (
            f"BPE made at most {settings.merges:,} merges (boundary rule: "
            f"{bpe.LABELS[settings.boundary]}), on at most {settings.bpe_characters:,} characters."
        )


def paragraph(results: Results, settings: Settings) -> str:
    return " ".join(_sentences(results, settings))
