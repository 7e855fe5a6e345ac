"""Open any tokeniser, score it on documents, choose a size, and save one for ``AutoTokenizer``."""

from tokenlaws.bpe import END_OF_TEXT
from tokenlaws.tokenisers._files import check_folder, load, save
from tokenlaws.tokenisers._score import MOST_UNKNOWN, Cut, cut, score
from tokenlaws.tokenisers.advice import Advice, recommend
from tokenlaws.tokenisers.held_out import Fitted, compare, fit

__all__ = [
    "END_OF_TEXT",
    "MOST_UNKNOWN",
    "Advice",
    "Cut",
    "Fitted",
    "check_folder",
    "compare",
    "cut",
    "fit",
    "load",
    "recommend",
    "save",
    "score",
]
