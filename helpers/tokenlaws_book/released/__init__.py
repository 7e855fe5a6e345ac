"""What saved copies of released notebooks need: their interface, and their edition of the data.

A folder here is named for a release, and holds its records and profiles, unchanged.
"""

from pathlib import Path

from tokenlaws_book import records

EDITIONS = Path(__file__).parent


def recorded(edition: str, chapter: str) -> records.Record:
    """A chapter's record in one release; or today's, for a chapter that it did not have."""
    folder = EDITIONS / edition / "recorded"
    return records.load_from(
        folder if chapter in records.names(folder) else records.RECORDED, chapter
    )
