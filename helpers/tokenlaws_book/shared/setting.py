"""The one reading of paper B under which B5 to B8 are all judged.

The paper gives neither its boundary rule nor a rule for the anchor of Eq. 17. Choosing them afresh
for each claim would let every claim pass under a reading that fails the others.
"""

from tokenlaws_book.shared import reading
from tokenlaws_book.shared.boundaries import CLASSIC

RULE = CLASSIC
SETTING = "the classic boundary rule, with Eq. 17 anchored in the stable range"
TOLERANCE = reading.CLOSE
