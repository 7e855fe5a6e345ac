"""The boundary rules of BPE, under the names that tables, legends and prose give them."""

from tokenlaws.bpe import LABELS

CLASSIC, WITHIN, ACROSS = LABELS["classic"], LABELS["word"], LABELS["none"]

BOUNDARIES = {label: boundary for boundary, label in LABELS.items()}
"""For each rule's label, the ``boundary`` that ``bpe.train`` takes."""
