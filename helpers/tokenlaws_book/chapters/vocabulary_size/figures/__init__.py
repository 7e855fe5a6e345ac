"""Chapter 10: what predicts the best size of a vocabulary, and whether it moves with the model."""

from tokenlaws_book.chapters.vocabulary_size.figures import predictors, widths
from tokenlaws_book.chapters.vocabulary_size.figures.predictors import exhibits

__all__ = ["exhibits", "predictors", "widths"]
