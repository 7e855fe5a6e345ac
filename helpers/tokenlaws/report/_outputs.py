"""The files that a report may write."""

from collections.abc import Sequence

from tokenlaws.support import outputs

TABLES = (
    *("corpora", "words", "statistics", "ranks", "power_law", "growth", "heaps", "prediction"),
    *("trajectory", "recommendation", "tokenisers", "comparison", "differences"),
    *("comparison_at_equal_lengths", "differences_at_equal_lengths", "overlap", "distinctive"),
    *("copies", "statistics_without_copies", "heaps_without_copies"),
    *("comparison_without_copies", "differences_without_copies"),
    *("closest", "vocabulary", "overused", "diversity", "replies"),
)


def check(
    sources: Sequence[str], output: outputs.Place | None, export: outputs.Place | None, force: bool
) -> None:
    """Refuse, before any work, to replace a file of the user's."""
    if output is not None:
        outputs.Page(output, sources, force).check()
    if export is not None:
        figures = [path.name for path in outputs.real(export).glob("figure_*")]
        names = [*(f"{table}.csv" for table in TABLES), *figures, "methods.txt"]
        outputs.Folder(export, "export", sources, force=force).check(names)
