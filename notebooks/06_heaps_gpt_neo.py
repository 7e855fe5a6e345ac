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
# # Does a model's text follow Heaps' law?
#
# The longer a text runs, the more distinct words it has, and *Heaps' law* says how many more. Does
# the text that a language model writes follow the same law?
#
# It does, about as well as human text. But when the model GPT-Neo samples its words freely, its
# vocabulary grows faster than a person's. One easy mistake in prompting makes it grow faster too,
# and that mistake may lie behind a published result.

# %% tags=["install"]
# @title Install the package in Colab
import os
import subprocess
import sys

if "google.colab" in sys.modules:
    url = os.environ.get("TOKENLAWS_REPOSITORY", "https://github.com/token-laws/token-laws")
    command = [sys.executable, "-m", "pip", "install", "-q", f"tokenlaws[lessons] @ git+{url}"]
    if (pip := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise RuntimeError(f"The package did not install:\n{pip.stderr}")

# %% tags=["parameters"]
corpus = "sotu"  # a corpus by name, a Hub id, a file or a folder
reading = {}  # how to read a file, such as {"column": "body"}
seed = 0
models = ["EleutherAI/gpt-neo-125m"]  # Hub ids or folders

# For the experiment at the end.
run_experiment = True  # False skips it
profile = "quick"  # ci, quick, recorded, colab or paper
column = None  # the text column of a table; every other reading option can be passed too
limit = 150  # documents to sample; None takes all
first_rows = False  # True takes the first documents, as the paper does
temperature = 1.0  # 0 is greedy decoding
top_k = 0  # 0 keeps every token
top_p = 1.0
prompt_words = 5  # how many words of each document the model is given
padding = 0  # end-of-text tokens after each prompt
bucket = 16  # the length of a document is rounded up to a multiple of this many tokens
max_tokens = 1024  # the longest document
batch_size = 128
rule = "delete_punctuation"  # how text is cut into words
scheduler = None  # the address of a Dask scheduler

# %% tags=["begin"]
# @title Open the chapter
from tokenlaws_book import lesson

chapter = lesson.begin("06_heaps_gpt_neo", globals())

# %% [markdown]
# ## Counting new words
#
# Read a text and keep a list of the distinct words, its *vocabulary*. After each sentence, note how
# many words you have read, and how long the list is.

# %%
from tokenlaws import comparison, corpora, figures, heaps, words

toy = ["The cat sat on the mat.", "A dog saw the cat.", "The dog sat on a log."]
read = []
for sentence in toy:
    read += words.split(sentence)
    print(len(read), "words read,", len(set(read)), "distinct")

# %% [markdown]
# The first sentence adds five words to the list, the second three, and the third only one. This is
# a *growth curve*, and `heaps.growth` computes it for any documents. Its column `tokens` counts the
# words read, and `types` counts the distinct ones.

# %%
print(heaps.growth(toy)[["tokens", "types"]])

# %% [markdown]
# Here is the curve for some real text. Unless you chose another corpus at the top, it is 3,000
# paragraphs from the State of the Union addresses.

# %% caption="Distinct words against words read, on linear scales (left) and logarithmic ones (right). The dashed line is Heaps' law." alt="A rising curve that bends over on linear scales, and is roughly straight on logarithmic ones."
import matplotlib.pyplot as plt

docs = corpora.load(corpus, 3000, seed, **reading)
curve = heaps.growth(docs)

figures.style()
left, right = figures.panels(2, height=2.8)
figures.growth({docs.name: curve}, log=False, ax=left)
figures.growth({docs.name: curve}, log=True, ax=right)
plt.suptitle(figures.plain(docs.label))
plt.show()

# %% [markdown]
# ## Heaps' law
#
# New words come more and more slowly, but they keep coming. On logarithmic scales the curve is
# roughly straight, once past its start, and a straight line there is a power law. After $N$ words,
# the vocabulary is about
#
# $$V = \alpha N^{\beta}.$$
#
# That is **Heaps' law**. The exponent $\beta$ is the interesting part. At 1, every word would be
# new. At 0.5, it takes four times the text to double the vocabulary. It is the slope of the line,
# so we can fit it ourselves, and check that `heaps.fit` agrees.

# %%
import numpy as np

points = curve[curve.tokens > 0]
slope, intercept = np.polyfit(np.log(points.tokens), np.log(points.types), 1)
print(f"β = {slope:.3f} by hand, and {heaps.fit(curve).beta:.3f} by heaps.fit")

# %% [markdown]
# ## Let a model write
#
# The Heaps paper, by [Lai, Randhawa and Sheridan](../book/bibliography.md), has a neat way to
# compare a model with people. Give the model the first five words of a human document, its
# *prompt*, and let it write on to about the same length. Do that for every document, and you have
# two corpora that start from the same places.
#
# The function `emulate` does this. Here it is on one document, with the smallest of the paper's
# models. The first run downloads the model, which takes about 500 MB.

# %%
from tokenlaws.models.generation import Decoding, emulate

model = models[0]
original = (
    "The river rose in the spring, as it does each year, and the farmers moved their sheep to the "
    "higher fields until the water had gone down again."
)
print(*emulate([original], model, Decoding(temperature=0.7), precision="float32"))

# %% [markdown]
# A model writes in pieces of words, which are also called tokens. It gives a probability to each
# piece that might come next. A `temperature` below 1 favours the likely pieces. At 1 we sample from
# the probabilities just as they are, which is called *unrestricted* sampling. Let's do that for
# sixty documents of the corpus. To save time, we stop the model after 96 pieces.

# %% caption="Growth curves of the human documents and of the model's versions, with Heaps' law dashed." alt="Two rising curves of distinct words against words read, one human and one from the model."
human = corpora.load(corpus, 60, seed, **reading)
free = list(emulate(human, model, Decoding(temperature=1), max_tokens=96, seed=seed))

texts = {"human": human, "model": free}
figures.growth(texts, log=False)
plt.title(figures.plain(human.label))
plt.show()

# %% [markdown]
# The law fits both curves. But the human $\beta$ is not the one that we found above, although the
# corpus is the same. The curve on logarithmic scales was only *roughly* straight. It bends down, so
# a short text has a higher $\beta$ than a long one.
#
# So two texts can be compared only at the same number of words. `comparison.compare` does that. It
# averages over all orders of the documents, so its $\beta$ differs a little from the figure's. It
# gives each result a *margin*, the ± of its 95% confidence interval.

# %%
table = comparison.compare(texts)
print(table[["tokens", "types", "types_margin", "beta", "beta_margin"]])

# %% [markdown]
# ## The answer at full size
#
# Sixty documents are not much to go on. The paper used 500,000 medical abstracts from PubMed. We
# ran a larger experiment once and stored its results, which we call the
# [recorded run](../book/glossary.md#recorded-run). It uses 4,000 abstracts from OHSUMED, with
# unrestricted sampling. OHSUMED is an old slice of PubMed on a narrower range of subjects, so we
# can compare patterns with the paper, but not exact values.

# %% tags=["recorded"]
# @title The recorded reproduction
chapter.show("growth", "growth-said")

# %% [markdown]
# So we find the paper's pattern: the law fits both texts, and the model's exponent is higher.
#
# ## A mistake that is easy to make
#
# To run many prompts at once, we have to pad them to the same length. GPT-Neo has no token for
# padding, so people often use its end-of-text token, and tokenisers put padding on the right unless
# they are told otherwise. But in GPT-Neo's training, that token always meant that a new document
# follows. Here is our prompt again, with four of those tokens after it.

# %%
print(*emulate([original], model, Decoding(temperature=0.7), precision="float32", padding=4))

# %% [markdown]
# The model forgets the river, and starts a document on some other subject. No error tells you so.
# The cure is to pad on the left, and to pass an *attention mask*, which tells the model to ignore
# the padding.
#
# The code that the paper's authors released pads on the right. If their experiment did too, then
# their model wrote about everything, while the people wrote only about medicine. That alone would
# give the model more words. The pattern that we found above does not depend on padding, but the
# size of the paper's gap might.
#
# We can test this idea. The paper's Table 1 gives its model's fitted law and final vocabulary, and
# from those we can infer the whole growth curve. If the paper's prompts were padded, then a padded
# run should stay on that curve, and an unpadded run should not. The paper does not say how it
# sampled, so we try several ways. Our first guess is *top-k 50*, the default of the `transformers`
# library, which samples from the 50 likeliest tokens. To see what a change of subject does by
# itself, we also measure a mixture of human reviews, forum posts, news and speeches.

# %% tags=["recorded"]
# @title Padded prompts against the paper's table
chapter.show("padding", "padding-said")

# %% [markdown]
# The [evidence page](../book/evidence/06_heaps_gpt_neo.md) has the rule of this test, and says
# which of the paper's conclusions do not depend on it. [Chapter 7](07_what_moves_heaps.ipynb)
# changes how the tokens are picked, and the answer changes too.
#
# ## What to take away
#
# - A vocabulary grows roughly as a power of the text's length, for people and for GPT-Neo.
# - When it samples freely, GPT-Neo uses more distinct words than the people whom it imitates.
# - $\beta$ falls as a text grows, so compare texts at equal numbers of words.
# - Pad prompts on the left, and read some of the generated text before you measure it.
#
# ## Exercises
#
# **1.** Fit the law to the first tenth of `curve`, and use it to predict the final vocabulary. Is
# it too high or too low, and why? [Chapter 9](09_how_many_words.ipynb) does better.

# %% tags=["solution"]
# @title Solution 1
early, end = heaps.fit(curve.head(len(curve) // 10)), curve.iloc[-1]
print(f"predicted {early.alpha * end.tokens**early.beta:,.0f}, found {end.types:,}")
# The real curve bends down, so a straight line through its start overshoots.

# %% [markdown]
# **2.** A word that occurs once is a *singleton*. What share of each vocabulary in `table` are
# they? Look at some of the model's.

# %% tags=["solution"]
# @title Solution 2
print((table.singletons / table.types).round(2))
counts = words.count(free)
print(*counts[counts == 1].sample(12, random_state=0).index)

# %% [markdown]
# **3.** A higher $\beta$ need not mean more words. The paper fits $V = 7.80\,N^{0.638}$ to the
# abstracts and $V = 1.17\,N^{0.792}$ to GPT-Neo. Below what length do those laws give the model
# *fewer* words?

# %% tags=["solution"]
# @title Solution 3
crossing = (7.80 / 1.17) ** (1 / (0.792 - 0.638))
print(f"The two fitted laws cross at about {round(crossing, -4):,.0f} words.")
# The texts themselves need not cross: a fit to millions of words misses the start of a curve.

# %% [markdown]
# ## Run the whole experiment
#
# The experiment uses the paper's own cleaning of the text, and fits the law to each text.
# From a shell, at the paper's size:
#
# ```bash
# papermill notebooks/06_heaps_gpt_neo.ipynb out.ipynb -p profile paper
# ```
#
# In Colab or Jupyter, this lesson has one more cell, which runs the experiment on a small corpus.
# In its cell of parameters, set `profile` to `"colab"` for the paper's corpus on a GPU, or `corpus`
# to [your own file](../book/running.md#in-a-batch). Generation resumes if it is interrupted.

# %% tags=["experiment"]
results = chapter.run()
