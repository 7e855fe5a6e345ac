"""How far a text is from a human reference, what gives it away, and at which temperature.

Pass documents as they are, with their prompts and with any empty replies. The functions make the
comparison fair:

- **Prompts are human text.** With ``prompts``, row i of each text was written from row i of the
  reference. The prompt is taken off the original, and off the text where that starts with it or
  echoes it. The reference may go on with more documents, which narrow the margins.
- **Lengths are equal.** The documents of both sides are ranked by length, and each is cut to the
  length of its rank on the other side. Both keep their openings, as a reply cut at a budget does.
  Only the search for tells reads whole documents, and its test allows for their lengths.
- **A text's duplicates count.** Giving one reply to many prompts is part of how a model writes, so
  no document of a text is left out.
- **Each text is matched by itself,** so one with short replies shrinks no other. Each then has its
  own human values. Between texts, compare the differences or the ratios.

Margins and tests go by documents, which are taken to be independent. Without prompts, a side of
under ten documents is cut into passages of 100 words, and the result speaks only for that text.
"""

from tokenlaws.likeness._closest import Closest, by_size, closest
from tokenlaws.likeness._closest import locate as locate
from tokenlaws.likeness._distance import distance
from tokenlaws.likeness._measures import MEASURES, measures
from tokenlaws.likeness._replies import check_replies
from tokenlaws.likeness._replies import drop_openings as drop_openings
from tokenlaws.likeness._replies import refuses as refuses
from tokenlaws.likeness._replies import shared_openings as shared_openings
from tokenlaws.likeness._sides import TOO_LITTLE as TOO_LITTLE
from tokenlaws.likeness._tells import Tells, overused, tells

__all__ = [
    "MEASURES",
    "Closest",
    "Tells",
    "by_size",
    "check_replies",
    "closest",
    "distance",
    "measures",
    "overused",
    "tells",
]
