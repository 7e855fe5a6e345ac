"""Draw the README's figure from chapter 7's recorded runs: python headline.py OUT.png"""

import sys

import matplotlib.pyplot as plt

from tokenlaws import figures
from tokenlaws_book import records
from tokenlaws_book.chapters.what_moves_heaps import analysis

# In the words of the finding that stands beside the figure.
NAMES = {
    "unrestricted": "GPT-Neo, if it\nsamples freely",
    "human": "People",
    "greedy": "GPT-Neo, if it\nalways takes the\nlikeliest token",
}

run = records.load("07_what_moves_heaps")
curves = analysis.curves(run, list(NAMES))
common_length = analysis.compare(run, list(NAMES)).tokens.max()

figures.style()
figure, ax = plt.subplots(figsize=(4.8, 3.3))  # narrow, so that its text is legible on a phone
for arm, colour in figures.colours(NAMES, "arm").items():
    curve = curves[(curves.arm == arm) & (curves.tokens <= common_length)]
    ax.plot(curve.tokens, curve.types, color=colour, linewidth=2.5)
    end = (common_length, curve.types.iloc[-1])
    ax.annotate(NAMES[arm], end, (6, 0), textcoords="offset points", va="center", fontsize=11)
ax.set(
    xlabel="Words of medical abstracts", ylabel="Distinct words", xlim=(0, common_length), ylim=0
)
ax.locator_params(nbins=3)
for axis in (ax.xaxis, ax.yaxis):
    axis.set_major_formatter("{x:,.0f}")
figure.suptitle("One model, with fewer or more words than people", fontsize=12)
figure.savefig(sys.argv[1], dpi=130)
