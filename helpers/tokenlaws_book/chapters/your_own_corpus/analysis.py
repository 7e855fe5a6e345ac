"""Chapter 8: the numbers that are quoted from the report's tables."""

import pandas as pd

from tokenlaws.description import ALL_RANKS, ENTROPY, MIDDLE_RANKS, TYPES
from tokenlaws_book.records import Record

_LAST_ROWS = {  # By table, the columns of its last row that are headline numbers.
    "corpora": {"tokens": "tokens", "types": "types", "rule": "word_rule"},
    "power_law": {name: name for name in ("alpha", "alpha_low", "alpha_high", "xmin", "tail", "p")},
    "heaps": {"beta": "beta", "beta_margin": "beta_margin"},
    "comparison": {"tokens": "compared_words"},
    "recommendation": {"size": "recommended_size"},
}
_STATISTICS = {ALL_RANKS: "exponent", MIDDLE_RANKS: "middle_exponent", ENTROPY: "entropy"}


def headline(run: Record) -> dict[str, object]:
    """The numbers of the first corpus, for a row of ``records.collect``."""
    first = run["corpora"].corpus[0]
    own = {name: table[table.corpus == first] for name, table in run.tables.items()}
    numbers: dict[str, object] = {}
    for name, columns in _LAST_ROWS.items():
        if len(own.get(name, ())):
            numbers |= {key: own[name][column].iloc[-1] for column, key in columns.items()}
    values = own["statistics"].set_index("statistic").value
    return numbers | {key: values[statistic] for statistic, key in _STATISTICS.items()}


def vocabulary_ratio(table: pd.DataFrame) -> float:
    """The second corpus's distinct words over the first's, in a table of the comparison."""
    first, second = table.value[table.statistic == TYPES]
    return second / first


def distinctive(run: Record) -> list[str]:
    """For each corpus, the five words that most set it apart."""
    return [
        ", ".join(words[:5]) for _, words in run["distinctive"].groupby("corpus", sort=False).word
    ]
