# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How many words will there be?
#
# You have read a tenth of a corpus, and must set aside room for its index. How many distinct words
# will the whole of it hold? Heaps' law promises too many, because the growth curve keeps bending.
# Let it go on bending and you usually come within several percent, if your tenth is a *random* one.

# %% tags=["install"]
# @title Install the package in Colab
import os
import subprocess
import sys

if "google.colab" in sys.modules:
    url = os.environ.get("TOKENLAWS_REPOSITORY", "https://github.com/token-laws/token-laws")
    command = [sys.executable, "-m", "pip", "install", "-q", f"git+{url}"]
    if (pip := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise RuntimeError(f"The package did not install:\n{pip.stderr}")

# %% tags=["parameters"]
# @title Parameters of the experiment at the end, for papermill
profile = "quick"  # ci, quick, recorded, colab or paper. It fills in each ... below
corpus = ...  # a name, a Hub id, a file or a folder
limit = ...  # documents to sample from each corpus; None takes all
seed = ...
others = ...  # more corpora to test on; of the reading options they share only unit
spectra = ...  # files of frequency lists or spectra to test on
factors = ...  # how many times larger than its sample a predicted text is; 10 is always run
draws = ...  # random samples for each test
column = ...  # from here on, as in corpora.load
unit = ...
encoding = ...
format = ...
header = ...
role = ...
sheet = ...
skip_rows = ...
strip_html = ...
split = ...
config = ...

# %% tags=["begin"]
# @title Open the chapter
from tokenlaws_book import lesson

chapter = lesson.begin("09_how_many_words", globals())

# %% [markdown]
# ## Ask the law
#
# We need a question whose answer we know. So we shuffle the paragraphs of the State of the Union
# addresses, and hide nine tenths of them. This is a **backtest**.

# %%
import random
import warnings

import matplotlib.pyplot as plt
import numpy as np

from tokenlaws import corpora, figures, heaps, words

stored = corpora.load("sotu")
docs = random.Random(0).sample(stored, len(stored))
tenth = len(docs) // 10
sample = docs[:tenth]

# %% [markdown]
# [Heaps' law](06_heaps_gpt_neo.ipynb) says that $N$ words of text (*tokens*) hold
# $V = \alpha N^\beta$ distinct ones (*types*). We fit it to the sample, and carry it on.

# %%
curve = heaps.growth(docs, rule="words")
seen, total, truth = curve.tokens[tenth - 1], curve.tokens.max(), curve.types.max()
law = heaps.fit(curve[:tenth])
print(f"The law fits the sample with r = {law.r:.4f}.")
print(f"It predicts {law.alpha * total**law.beta:,.0f} words. There are {truth:,}.")

# %% caption="The true vocabulary, and Heaps' law fitted to the shaded tenth and carried on (dashed)." alt="A dashed curve follows a solid one through the shaded sample, and then parts from it."
figures.style()
ax = figures.growth({stored.name: curve}, {stored.name: law}, log=False)
ax.axvspan(0, seen, color="0.5", alpha=0.2)
plt.show()

# %% [markdown]
# A correlation near 1 is no promise about what lies beyond the data.
#
# ## Let the slope bend
#
# The law says that every doubling of the text multiplies the vocabulary by the same $2^\beta$. Does
# it? Within the sample, `heaps.predict` gives the growth curve averaged over all orders of the
# documents. We take the slope over each of its last four doublings.

# %%
types = heaps.predict(sample, seen / np.array([16, 8, 4, 2, 1])).types.to_numpy()
slopes = np.diff(np.log2(types))
print(f"types {types.round()}, slopes {slopes.round(3)}, fitted β {law.beta:.3f}")

# %% [markdown]
# In real text the slope falls, so the fitted $\beta$ is an average of slopes that the curve has
# already left behind. The remedy is to let it go on falling. A slope $s$ must stay between 0 and 1,
# so we follow its odds, $s/(1-s)$. Each further doubling multiplies them by the same factor as the
# last one did.

# %%
before, last = (slopes / (1 - slopes))[-2:]
doublings = 0.5 + np.linspace(0, np.log2(total / seen), 1000)  # from mid-doubling
odds = last * min(last / before, 1) ** doublings
print(f"By hand: {types[-1] * (total / seen) ** np.mean(odds / (1 + odds)):,.0f}")

# %% [markdown]
# That is what `heaps.predict` does beyond the sample. It adds a 95% margin, for the luck of the
# sample and for the method's own error. If it doubts its answer it warns, and we print those
# warnings under the answer.


# %%
def attempt(text):
    with warnings.catch_warnings(action="ignore", category=heaps.Doubt):
        ahead = heaps.predict(text, total)
    guess = ahead.iloc[0]
    if guess.notna().all():
        print(f"Predicted {guess.types:,.0f} ± {guess.types_margin:,.0f}. There are {truth:,}.")
    for doubt in ahead.attrs["doubts"].values():
        print("Warning:", doubt)


attempt(sample)

# %% [markdown]
# ## When not to trust it
#
# The method reads the future from the words that the sample has met only once or twice. Anything
# that distorts those will distort the answer.
#
# **Copies.** Take half of the sample twice, and no word is rare any more. `heaps.predict` tries
# itself on parts of what you give it, and if it fails there, it warns and widens its margin. A few
# copies can slip through, so call `copies.drop` first, as in [chapter 8](08_your_own_corpus.ipynb).

# %%
attempt(sample[: tenth // 2] * 2)

# %% [markdown]
# **A few long documents.** Here are two long stretches of the stored text. Passages of them can
# tell us about more of the same, but not about subjects that they never touch. With ten or more
# documents the margin goes by the documents themselves, and for source code or mail it can still
# be too narrow.

# %%
attempt([" ".join(stored[start : start + tenth // 2]) for start in (0, tenth)])

# %% [markdown]
# **A cut list.** A list of the commonest words has lost the rare ones, so it gets no number at all.

# %%
attempt(words.count(sample).head(300))

# %% [markdown]
# **A sample that is not random.** This is the dangerous one, because nothing in the sample shows
# it, and there is no warning. The first tenth of a corpus stored by date lacks later subjects.

# %%
attempt(stored[:tenth])

# %% [markdown]
# ## The recorded answer
#
# One corpus proves little. The recorded run backtests fifteen texts in five languages. It also
# tries two rivals: keeping the curve's last slope for ever (the *singleton slope*), and the
# Zipf-Mandelbrot model of the standard tool, [zipfR](../book/bibliography.md). The texts marked
# *held out* had no part in choosing our method.

# %% tags=["recorded"]
# @title Backtests on fifteen texts
chapter.show("every-text", "errors-said")

# %% [markdown]
# The [evidence page](../book/evidence/09_how_many_words.md) tests the margin up to a hundred times
# the sample, and carries chapter 6's experiment to the size of the paper's.
#
# ## What to take away
#
# - A fitted Heaps law describes the text that it was fitted on, and overshoots beyond it.
# - From a random tenth, a slope that goes on bending does far better. Quote its margin.
# - A sample predicts only more text of its own kind. Shuffle, drop copies, and heed the warnings.
#
# ## Exercises
#
# **1.** Give `attempt` the sample's word counts in place of its documents. Which way does the
# prediction move, and why?

# %% tags=["solution"]
# @title Solution 1
attempt(words.count(sample))
# Down, as a rule. A word that one document repeats looks commoner than it is, so counts hide some
# of the rare words. If a corpus grows by documents, pass the documents.

# %% [markdown]
# **2.** If words are independent, a text $1 + t$ times as long is expected to add
# $t V_1 - t^2 V_2 + t^3 V_3 - \dots$ types, where $V_m$ types have been seen $m$ times. This
# assumes nothing about the curve. Try it at twice the sample, and at three times.

# %% tags=["solution"]
# @title Solution 2
m, v = heaps.spectrum(sample).query("count <= 40").to_numpy().T
for t in (1.0, 2.0):
    found = np.interp((1 + t) * seen, curve.tokens, curve.types)
    print(f"{1 + t:.0f} times: {types[-1] - (-t) ** m @ v:,.0f} predicted, {found:,.0f} found")
# Past twice the sample, the powers of t magnify the noise without limit. Any method that reaches
# further must assume something.

# %% [markdown]
# **3.** How much more text would double the whole corpus's vocabulary?

# %% tags=["solution"]
# @title Solution 3
ahead = heaps.predict(docs, total * np.geomspace(1, 100, 200))
enough = ahead.tokens[ahead.types >= 2 * truth] / total
print(f"About {enough.min():.1f} times the text." if len(enough) else "Over 100 times the text.")

# %% [markdown]
# ## Run the whole experiment
#
# The experiment backtests all four methods, by words and by documents, at several sizes. From a
# shell, on half a million PubMed abstracts:
#
# ```bash
# papermill notebooks/09_how_many_words.ipynb out.ipynb -p profile paper
# ```
#
# In a notebook, the last cell runs it on the addresses. Give it `profile="colab"` for four other
# corpora, or `corpus="mine.csv"` for [your own](../book/running.md#in-a-batch).

# %% tags=["experiment"]
results = chapter.run()
