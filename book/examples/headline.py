"""Draw the README's figure from the recorded runs: python headline.py OUT.png"""

import sys

from tokenlaws import figures
from tokenlaws_book import records
from tokenlaws_book.chapters.what_moves_heaps import variations
from tokenlaws_book.shared import counting_plots as counting
from tokenlaws_book.shared import targets

figures.style()
left, right = figures.panels(2, height=3.3)

bpe = records.load("03_bpe_emergence")
counting.draws(bpe["sizes"], "documents", "exponent", "rule", ax=left)
counting.target(left, 1, targets.NEAR_ONE)
left.set(title="BPE's exponent depends on the text's size", xlabel="IMDB reviews")
left.set_ylabel("Zipf exponent at 10,000 merges")

neo, arms = records.load("07_what_moves_heaps"), ["unrestricted", "nucleus 0.95", "greedy"]
even = variations.compare(neo, arms).reset_index()
curves = even[["arm"]].merge(variations.curves(neo, arms))  # in the order that they end
figures.lines(curves[curves.tokens <= even.tokens.max()], "tokens", "types", "arm", ax=right)
right.locator_params(axis="x", nbins=4)
right.set_title("Decoding sets GPT-Neo's vocabulary")

sources = f"Left: grey is near 1. {bpe.label_for('imdb')}.\nRight: {variations.source(neo, arms)}."
left.figure.supxlabel(sources, fontsize=8)
left.figure.savefig(sys.argv[1], dpi=130)
