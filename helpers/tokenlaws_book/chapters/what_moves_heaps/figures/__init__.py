"""Chapter 7: what decoding, the model, and the treatment of the text do to a vocabulary."""

from tokenlaws_book.chapters.what_moves_heaps.figures import (
    decoding,
    fairness,
    models,
    table_one,
    text,
)
from tokenlaws_book.chapters.what_moves_heaps.figures._shared import exhibits

__all__ = ["decoding", "exhibits", "fairness", "models", "table_one", "text"]
