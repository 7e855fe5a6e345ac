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
# # What moves Heaps' exponent
#
# In [chapter 6](06_heaps_gpt_neo.ipynb), GPT-Neo's vocabulary grew faster than a human's.
# [Paper H](../book/bibliography.md) found that larger models come closer to the human rate, and
# suggested model size as the remedy. But several other choices stand between a model and a
# value of $\beta$.
#
# We will vary them one at a time, with the same prompts throughout. We will find that the way
# tokens are drawn can turn the model's excess of words into a deficit, and that $\beta$ itself
# depends on the cleaning and on the amount of text.

# %% tags=["hide-cell"]
# @title Install the package in Colab
import os
import subprocess
import sys

if "google.colab" in sys.modules:
    url = os.environ.get("TOKENLAWS_REPOSITORY", "https://github.com/token-laws/token-laws")
    command = [sys.executable, "-m", "pip", "install", "-q", f"git+{url}"]
    if (pip := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise RuntimeError(f"The package did not install:\n{pip.stderr}")

# %% [markdown]
# A setting left as `...` comes from the profile, in `profiles/07_what_moves_heaps.yaml`. Type a
# value to override it. Each entry of `arms` is one [arm](../book/glossary.md#arm): a name, and what
# it changes. For the paper's corpus, choose a GPU runtime and the profile `"colab"`.

# %% tags=["parameters"]
profile = "quick"  # ci, quick, recorded, colab or paper
corpus = ...  # a name, a Hub id, a file or a folder
limit = ...  # documents in each arm, unless the arm says otherwise
seed = ...
model = ...  # a Hub id or a folder
arms = ...  # such as {"unrestricted": {}, "cool": {"temperature": 0.8}}
only = ...  # run only these arms; also "human", "newer", "follow-up" and "model losses"
others = ...  # more human corpora
human_limit = ...  # documents of each human corpus; None takes all
scored = ...  # human documents on which each model's loss is measured; 0 skips it
paired = ...  # a TOKENLAWS_DATA table of human and model texts: text, label, domain, model
follow_up = ...  # the follow-up study's CSV of fits
max_tokens = ...
batch_size = ...
scheduler = ...  # the address of a Dask scheduler

# %%
from dataclasses import asdict
from itertools import chain

import numpy as np
import pandas as pd
from tokenlaws import corpora, entropy, figures, heaps, notebook, words
from tokenlaws.figures import vocabulary
from tokenlaws.models import generation
from tokenlaws.notebook import quote, say, show, table
from tokenlaws.studies import emulated, fair_tests, matching, variations
from tokenlaws.studies.fair_tests import CONTROLS, HEADINGS, SORTED
from tokenlaws.studies.variations import CHAT, DECODINGS, LADDER, RULE, compare, source

live = notebook.begin("07_what_moves_heaps", globals(), parts=variations.PARTS)
wanted = variations.check(arms, only)

# %% [markdown]
# ## Four ways to pick a token
#
# Suppose that a model's next token has these probabilities: three likely ones, and a tail of a
# thousand unlikely ones that together hold a fifth of the mass.
#
# - **Temperature** $T$ raises each probability to the power $1/T$. Below 1 it favours the
#   likely tokens.
# - **Greedy** decoding always takes the likeliest. It is the limit as $T$ goes to 0.
# - **Top-k** keeps the $k$ likeliest tokens.
# - **Nucleus** sampling keeps the fewest tokens whose mass reaches $p$.

# %%
tail = 1 / np.arange(30, 1030)
p = np.append([0.45, 0.25, 0.1], 0.2 * tail / tail.sum())
reshaped = {
    "unrestricted": p,
    "nucleus 0.95": p * (p.cumsum() - p < 0.95),
    "temperature 0.8": p ** (1 / 0.8),
    "top-k 50": p * (np.arange(len(p)) < 50),
    "greedy": p * (p == p.max()),
}
for name, weights in reshaped.items():
    rare = weights[100:].sum() / weights.sum()
    print(f"{name:16} entropy {entropy.shannon(weights):.2f}, beyond rank 100: {rare:.1%}")

# %% [markdown]
# Every rule but the first thins the tail, and the tail is where new words come from. These
# rules are easy to apply without noticing. In `transformers`, `generate` is greedy unless told
# to sample, and when told to sample it applies top-k 50 unless told not to. The paper does not
# say which rule it used.
#
# ## Decoding
#
# Every arm continues the same documents. A smaller arm uses the first documents of a larger
# one. Two kinds of arm use no model, and put a **control** in its place: `{"human": "imdb"}` takes
# human text on another subject, and `{"closed_list": 10_000}` draws evenly from that many words.
# If `human` names the originals' own corpus, the control is its other documents.


# %%
def write(docs, changes):
    if changes.get("human") == corpus:
        return fair_tests.as_long_as(docs, sorted(set(human[0]) - set(docs)), seed)
    if "human" in changes:
        other = live.uses(corpora.load(changes["human"], 10 * len(docs), seed))
        return fair_tests.as_long_as(docs, other, seed)
    if "closed_list" in changes:
        return fair_tests.closed_list(docs, changes["closed_list"], seed)
    decoding = generation.Decoding(**{k: v for k, v in changes.items() if k in variations.DECODING})
    options = {key: value for key, value in changes.items() if key in variations.OPTIONS}
    options |= {"max_tokens": max_tokens, "batch_size": batch_size, "scheduler": scheduler}
    return generation.emulate(docs, changes.get("model", model), decoding, seed=seed, **options)


human = [live.uses(corpora.load(name, human_limit, seed)) for name in [corpus, *others]]
limits = {name: changes.get("limit", limit) for name, changes in arms.items()}
originals = variations.originals(corpus, limits, seed)
written = {name: write(originals[name], arms[name]) for name in arms if name in wanted}
models = [name for name, text in written.items() if isinstance(text, generation.Emulation)]

# %% [markdown]
# We measure each arm beside its own human originals, at fixed numbers of words.

# %%
known, facts, estimates = words.count(chain(*human), RULE), [], []
sides = {name: {"model": text, "human": originals[name]} for name, text in written.items()}
for name, text in written.items():
    row = {"arm": name, "group": variations.group(arms[name]), "documents": len(originals[name])}
    row["r"] = heaps.summary(words.encode(text))["r"]
    if name in models:
        row |= variations.examine(originals[name], text, known, seed)
    facts.append(row)
    for rule in (RULE, "space_punctuation"):
        for side, docs in sides[name].items():
            rows = heaps.estimate(words.encode(docs, rule), seed=seed)
            estimates.append(rows.assign(text=side, rule=rule, arm=name))
if written:
    live["arms"], live["estimates"] = pd.DataFrame(facts), pd.concat(estimates)

# %% [markdown]
# `compare` puts the arms side by side at the largest size that all of them reach. Its row `human`
# is the originals of the largest arm, so it differs a little from table to table. The book's
# recorded run uses GPT-Neo 125M and medical abstracts, with six decodings.


# %%
def shown(run):
    return (models or list(written)) if run is live else DECODINGS


def prompted(run):
    return source(run, shown(run))


def draw_arms(run, names):
    even, curves = compare(run, names).reset_index(), variations.curves(run, names)
    left, right = figures.panels(2, height=3.6)
    curves = even[["arm"]].merge(curves[curves.tokens <= even.tokens.max()])  # in the same order
    figures.lines(curves, "tokens", "types", "arm", "xy", ax=left).get_legend().remove()
    left.figure.legend(loc="outside upper center", ncols=4)
    figures.forest(even, "beta", "arm", "arm", right).get_legend().remove()
    right.set_xlabel(f"β at {even.tokens.max():,} words")
    return left


def in_numbers(run, names):
    even = compare(run, names).convert_dtypes()
    return even[["types", "types_margin", "beta", "beta_margin", "tokens", "documents"]]


# %%
live.show(
    lambda run: draw_arms(run, shown(run)),
    "Vocabulary growth in each arm, and its exponent at equal length.",
    "Growth curves for each arm and the human originals, and a dot plot of their exponents.",
    finding="One model, six decodings. The human curve lies among them, with the lowest exponent.",
    name="six-decodings",
    on=prompted,
)
look = {"on": prompted, "headings": HEADINGS}
live.table(lambda run: in_numbers(run, shown(run)), "The same, in numbers.", **look)

# %% tags=["recorded"]
recorded = live.recorded
even = compare(recorded, DECODINGS)
types = variations.curves(recorded, DECODINGS).pivot(index="tokens", columns="arm", values="types")
ratios = types[DECODINGS].div(types.human, axis=0).dropna()
distance = np.log(ratios).abs().mean()  # from the human curve, over the sizes drawn
nearest_beta = (even.beta[DECODINGS] - even.beta["human"]).abs().idxmin()

# %% tags=["recorded", "remove-input"]
# @title What the decodings do
say(
    f"""
At {even.tokens.max():,} words, the humans have used {even.types["human"]:,.0f} distinct words.
The same model has used **{even.types["unrestricted"]:,.0f}** with unrestricted sampling,
**{even.types["top-k 50"]:,.0f}** with top-k 50, and **{even.types["greedy"]:,.0f}** with greedy
decoding. So whether GPT-Neo has a larger vocabulary than a human depends on a setting that the
paper does not report.

The exponent hides much of this. Greedy decoding has
{even.types["greedy"] / even.types["human"]:.0%} of the human vocabulary, and yet its β is
{even.beta["greedy"]:.3f}, against the human {even.beta["human"]:.3f}. Each of its documents
loops over a few words, so its curve starts very low, and a curve that starts low can rise
steeply. Always read β together with the number of words.

The setting that comes closest to the human curve is **{distance.idxmin()}**, whose vocabulary is
off by {np.expm1(distance.min()):.0%} on average over the sizes drawn. The closest exponent is
that of {nearest_beta}: {even.beta[nearest_beta]:.3f} against {even.beta["human"]:.3f}. At the end
of the chapter we ask whether that match lasts. The paper's large excess of singletons is what
unrestricted sampling gives, so that is our guess at what it used.
""",
    recorded,
)

# %% [markdown] tags=["recorded"]
# [Mikhaylovskiy](../book/bibliography.md) reports that generated text obeys Zipf's and Heaps' laws
# only in a narrow band of temperature. All six of our decodings pass the test of Heaps' law below.
# What we find to be narrow is the band that gives a human-sized vocabulary.

# %% [markdown]
# ## Tests that a control can fail
#
# The paper's evidence for the law is a correlation $r$ near 1, and for faster growth a $\beta$
# above the originals'. But draws from a closed list have a high $r$ too, though their vocabulary
# must stop. And a model that merely wanders off its subject would beat the originals, as film
# reviews do. So we ask for more.
#
# - **It follows the law** if $r \ge 0.99$ and its slope is steady. As a closed list runs out, its
#   slope falls about twice as far in each doubling of the text as in the one before. A steady slope
#   falls at most 0.01 further.
# - **It grows faster** if it follows the law, its $\beta$ is above the originals', and it has more
#   words than any of the human texts, whatever their subject. The richest of them sets the bar.
#
# We set these tests with the controls in view. No test can tell an open vocabulary from a closed
# one that is far larger than the text.


# %%
def tested(run, names=DECODINGS):
    return list(written) if run is live else [*names, *CONTROLS]


def sourced(arms_of):
    return look | {"on": lambda run: fair_tests.source(run, set(arms_of(run)))}


def judged(run):
    rows = fair_tests.growth(run, tested(run))
    answers = rows[["lasting", "faster"]].drop("human").map({True: "yes", False: "no"}.get)
    answers = answers[rows.slope.notna().drop("human")]  # too short a text cannot be judged
    numbers = rows[["types", "types_margin", "beta", "beta_margin", "r", "slope", "tokens"]]
    return numbers.join(answers)


caption = "Both tests, with the arms and the controls at equal length."
finding = "The closed list fails both tests. Only unrestricted sampling clears the human bar."
live.table(judged, caption, finding=finding, name="controls", **sourced(tested))

# %% tags=["recorded", "remove-input"]
# @title How high the human bar is
posts, free = (judged(recorded).loc[name] for name in ("newsgroups", "unrestricted"))
say(
    f"""
Raw newsgroup posts, with their addresses and slips, have β = {posts.beta:.3f}, near the model's
{free.beta:.3f}. So fast growth alone does not mark a machine. Of the decodings, only unrestricted
sampling has more words than a change of subject can give.
""",
    recorded,
)

# %% [markdown]
# ## Model size
#
# The paper compares GPT-Neo at 125 million, 1.3 billion and 2.7 billion parameters. We have not
# run the two larger ones; the `paper` profile names them. In their place the recorded run uses a
# ladder of Pythia models, which also learnt from The Pile. It spans the paper's first step, which
# is by far its larger. But **it is a stand-in**: a different family, trained in another way.
#
# A larger model should matter only because it is a better one. So we also measure each model's
# [loss](../book/glossary.md#loss) on some of the human documents.

# %%
if scored and "model losses" in wanted:
    sample, losses = corpora.load(corpus, scored, seed), []
    for name, how in variations.each_model(arms, model).items():
        found = generation.loss(sample, max_tokens=max_tokens, **how)
        losses.append({"arm": "model losses", "scored": name, **asdict(found)})
    live["losses"] = pd.DataFrame(losses)
ladder = [*LADDER, "unrestricted"]  # the last is GPT-Neo 125M


def by_model(run):
    rows = variations.with_losses(run, list(run["losses"].scored) if run is live else ladder)
    return rows.filter(regex="^(beta|types|per_|tokens)").convert_dtypes()


# %%
def with_sample(run):
    return f"{source(run, by_model(run).index)}. Loss on {run['losses'].documents.max()} of them"


if models and scored:
    caption = "Each model's vocabulary, beside its loss on the human text."
    live.table(by_model, caption, name="losses", on=with_sample, headings=HEADINGS)

# %% tags=["recorded"]
rungs, checks = by_model(recorded), compare(recorded, ["pythia-70m", "pythia-70m, float32"])
caption = "Five Pythia models, and GPT-Neo 125M (unrestricted), are all far above the human curve."
alt = "Growth curves and exponents for six models and the human abstracts."
show(draw_arms(recorded, ladder), caption, alt, source(recorded, ladder), "size")

# %% tags=["recorded", "remove-input"]
# @title What size does
small, like, large = (rungs.loc[name] for name in ("pythia-70m", "pythia-160m", "pythia-1.4b"))
neo, people, published = rungs.loc["unrestricted"], rungs.loc["human"], emulated.PUBLISHED.beta
closed = (like.beta - large.beta) / (like.beta - people.beta)
doubt = np.hypot((1 - closed) * like.beta_margin, large.beta_margin) / (like.beta - people.beta)
exact, rounded = checks.loc["pythia-70m, float32"], checks.loc["pythia-70m"]
say(
    f"""
From 70 million parameters to 1.4 billion, the loss falls from {small.per_token:.2f} to
{large.per_token:.2f} nats a token. At {small.tokens:,.0f} words, β falls from {small.beta:.3f} ±
{small.beta_margin:.3f} to **{large.beta:.3f} ± {large.beta_margin:.3f}**, against the human
{people.beta:.3f}. So larger models do come nearer, as the paper says. Loss is not the whole
story, though: the first step lowers it the most, and does not lower β. Nor can we tell the last two
rungs apart. Each rung is one trained model, so the margins cover the text that was drawn, and not
the luck of training.

GPT-Neo has another tokeniser, so compare its loss by the character. There it is level with Pythia
160M ({neo.per_character:.3f} and {like.per_character:.3f}), and so is its β. From that rung to the
top, {closed:.0%} ± {doubt:.0%} of the gap to the humans closes. The paper's step from 125M to 1.3B
closes {(published[1] - published[2]) / (published[1] - published[0]):.0%}, in far more text. Size
is a slow remedy: our largest model still has {large.types / people.types:.1f} times the human
vocabulary.

These runs use 16-bit arithmetic for speed, and small Pythia models are sensitive to it: rounding
their queries and keys flattens their predictions. Our generator keeps those in 32 bits. As a
check, the smallest model was run again wholly in 32 bits. At {exact.tokens:,} words that gives β
= {exact.beta:.3f} ± {exact.beta_margin:.3f} and {exact.types:,.0f} ± {exact.types_margin:,.0f}
types, against {rounded.beta:.3f} ± {rounded.beta_margin:.3f} and {rounded.types:,.0f} ±
{rounded.types_margin:,.0f}.
""",
    recorded,
)

# %% [markdown] tags=["recorded"]
# ## The prompt
#
# The paper's text says five words, and does not say whether they were cleaned first. Its
# released code uses ten cleaned words. Two small arms show how much that could matter.

# %% tags=["recorded"]
prompts = in_numbers(recorded, ["unrestricted", "20-word prompt", "cleaned prompt"])
caption = "Other prompts, beside five words as written (unrestricted). The decoding is the same."
table(prompts, caption, source(recorded, prompts.index), headings=HEADINGS)

# %% [markdown] tags=["recorded"]
# In the recorded run, a longer prompt lowers the vocabulary, partly because more of the text is
# then a human's. A cleaned prompt raises it a little. Neither comes near to closing the gap.

# %% [markdown]
# ## Cleaning, and corpus size
#
# Neither of these involves a model. The paper *deletes* punctuation, so *T-cell* becomes a new
# word, *tcell*. Its authors' follow-up study turns most punctuation into spaces, so *T-cell*
# becomes two old ones. Its released code also drops every character outside ASCII.

# %%
cleanings = {RULE: "deleted", "space_punctuation": "turned to spaces", "ascii": "deleted, ASCII"}
for rule in cleanings:
    print(f"{rule:20}", words.split("T-cell levels (0.5-1.2 µg/ml) rose", rule))


# %%
def clean(name, docs, rule):
    text = words.encode(docs, rule)
    rows = heaps.estimate(text, splits=12, seed=seed).assign(arm="human", corpus=name, rule=rule)
    return rows.assign(stored_order=heaps.summary(text)["beta"])


if "human" in wanted:
    sets = {docs.name: docs for docs in human}
    sets |= {"all together": list(chain(*human))} if others else {}
    live["human"] = pd.concat(clean(*pair, rule) for pair in sets.items() for rule in cleanings)


# %%
def draw_cleaning(run):
    sets = run["human"].replace({"rule": cleanings}).groupby("corpus", sort=False)
    axes = figures.panels(len(sets), height=2.5, sharex=True, sharey=True)
    for (name, rows), ax in zip(sets, axes, strict=True):
        figures.lines(rows, "tokens", "beta", "rule", "x", ax=ax)
        ax.lines[-1].set_linestyle(":")  # it often lies on top of the first
        ax.set_title(figures.plain(name), fontsize=10)
        ax.legend(title="Punctuation")
    return axes


# %%
live.show(
    draw_cleaning,
    "The human exponent under three cleanings, as the text grows.",
    "Three falling curves of the exponent against text length, for each corpus.",
    finding="On PubMed abstracts, β falls and the cleanings draw apart. The paper's levels off.",
    name="cleaning",
    on=("ohsumed", "pubmed_cohen2006", "pubmed_bacteria_lowercase"),
)

# %% tags=["recorded"]
pooled = recorded["human"].query("corpus == 'all together'")
whole, paper_rule = pooled.groupby("rule").last(), pooled[pooled.rule == RULE].set_index("tokens")
bacteria = recorded["human"].query("corpus.str.contains('bacteria') and rule == @RULE").iloc[-1]

# %% tags=["recorded", "remove-input"]
# @title What cleaning and size do
say(
    f"""
On all the abstracts together, {whole.tokens[RULE] / 1e6:.0f} million words, β is
**{whole.beta[RULE]:.3f}** with punctuation deleted and **{whole.beta["space_punctuation"]:.3f}**
with punctuation turned into spaces. That difference is
{whole.beta[RULE] - whole.beta["space_punctuation"]:.3f}. The whole range of the paper's three
model sizes is {0.7924 - 0.7232:.3f}. Dropping non-ASCII characters makes little difference to
English: {whole.beta["ascii"]:.3f}.

Under the paper's rule, the same abstracts give {paper_rule.beta[64_000]:.3f} at 64,000 words and
{paper_rule.beta[1_024_000]:.3f} at a million. Beyond that β changes little: it dips to
{paper_rule.beta.min():.3f} and creeps up again. None of our three sets is the paper's, or a random
sample of PubMed, and one is confined to bacteria. Order matters too when a corpus is sorted:
read in its stored order, that set gives {bacteria.stored_order:.3f}, against {bacteria.beta:.3f}
on average over orders.
""",
    recorded,
)

# %% [markdown]
# ## What the singletons are
#
# The paper remarks that many of the model's [singletons](../book/glossary.md#singleton) are not
# words. Missing from the abstracts is no proof of that, since *popcorn* is missing too. So we sort
# each singleton, as it was written, into one of four kinds: **markup**; a word or number **of the
# subject**, which other human documents of ours use; a word of **other subjects**, from the
# 320,000 English words and names of [wordfreq](../book/bibliography.md); or a **non-word**.

# %%
sampled = set(chain(*originals.values()))
rest = [doc for doc in chain(*human) if doc not in sampled]
own = set(words.count(rest, "letters").index) if rest else set()
print({word: fair_tests.kind(word, own) for word in ["[@B12]", "12.5%", "popcorn", "chondokes"]})

if written:
    live["kinds"] = pd.concat(
        fair_tests.singletons(docs, own).assign(arm=name, text=side)
        for name in written
        for side, docs in sides[name].items()
    )

# %% [markdown]
# People misspell too, and no list is complete, so we subtract the originals' singletons of each
# kind. We take "many" to mean a fifth of the excess, a bar that we set from the controls before
# sorting any model's words. For text in another language, read only the column of markup.


# %%
def extra(run):
    rows = fair_tests.excess(run, tested(run, [SORTED]))
    return rows[[*fair_tests.KINDS, "share", "share_margin", "tokens"]]


caption = "Singletons beyond the originals', by kind."
sorted_arms = sourced(lambda run: tested(run, [SORTED]))
live.table(extra, caption, name="singletons", digits=2, **sorted_arms)

# %% tags=["recorded", "remove-input"]
# @title What the model's singletons are
kinds = extra(recorded)
ours, examples = kinds.loc[SORTED], recorded["arms"].set_index("arm").examples["unrestricted"]
say(
    f"""
Of GPT-Neo's extra singletons, **{ours.share:.0%} ± {ours.share_margin:.0%}** are non-words, against
at most {kinds.share[CONTROLS].max():.0%} for a control. That is clearly over a fifth, so the paper
is right that many are not words. But most are not inventions: the largest part of the excess is the
subject's own words, numbers and compounds. For the human controls it is words of other subjects, as
it should be. The model's row, *{SORTED}*, is a second run of unrestricted sampling, in
16-bit integer arithmetic.

Here are some of the model's singletons that no abstract has, drawn at random from the large run:
*{quote(", ".join(examples.split()))}*.
""",
    recorded,
)

# %% [markdown]
# ## Repeating and copying
#
# Two more measures look for the opposite fault. **Repetition** is the share of four-word runs that
# have already occurred in the same document. A **copy** is the longest run of words, after the
# prompt, that also stands in the original. The paper wonders whether models recite what they have
# memorised. If they did, that run would be longer than the one shared with an unrelated document.


# %%
def listed(run):
    rows = run["arms"].set_index("arm").loc[shown(run) + ([] if run is live else LADDER)]
    columns = ["repetition", "human_repetition", "copied", "copied_by_chance", "longest"]
    return rows.filter([*columns, "repetition_margin", "copied_margin"]).convert_dtypes()


live.table(listed, "Repeated runs, and the longest copy in words.", **look)

# %% tags=["recorded", "remove-input"]
# @title Repetition and copying
faults = listed(recorded)
say(
    f"""
With greedy decoding, {faults.repetition["greedy"]:.0%} of GPT-Neo's four-word runs are repeats,
against {faults.human_repetition["greedy"]:.1%} for the humans. Matching the human β is therefore no
proof of human-like text, since invention and repetition can cancel.

We see little sign of recitation. The longest run copied is {faults.longest.max()} words, and the
mean is a little above chance, as it would be for any text on the same subject. These are small
models and short prompts, and we do not know which of the abstracts were in their training data.
""",
    recorded,
)

# %% [markdown]
# ## Bursts of words
#
# A decoding can be tuned until its vocabulary matches the human one. Here is a measure that a
# matched vocabulary cannot fake. Cut the text into windows of 100 words, and take the mean $\mu$
# and standard deviation $\sigma$ of each word's count. **Taylor's law** is $\sigma \propto
# \mu^\zeta$ ([Kobayashi and Tanaka-Ishii](../book/bibliography.md)). Words that fall independently
# give $\zeta = 0.5$. A writer who stays on a topic uses its words in bursts, and gives more.
# Shuffling the words keeps every count, and so the whole vocabulary, but destroys the bursts.

# %%
ids = words.encode(human[0][:200]).ids[:20_000]
windows = ids[: len(ids) // 100 * 100].reshape(-1, 100)
counts = np.array([np.bincount(window, minlength=windows.max() + 1) for window in windows])
by_hand = np.polyfit(np.log(counts.mean(axis=0)), np.log(counts.std(axis=0)), 1)[0]
assert np.isclose(by_hand, fair_tests.taylor_exponent(windows))

if written:
    live["taylor"] = pd.concat(
        fair_tests.taylor(words.encode(docs), seed).assign(arm=name, text=side)
        for name in written
        for side, docs in sides[name].items()
    )
caption = "Taylor's exponent, at equal length."
live.table(fair_tests.bursts, caption, name="taylor", **sourced(lambda run: run["taylor"].arm))

# %% tags=["recorded", "remove-input"]
# @title What the bursts show
zeta = fair_tests.bursts(recorded).exponent
say(
    f"""
Every shuffled text gives 0.5, and so does the closed list. The human abstracts give
{zeta["human"]:.3f}, and other abstracts of the same corpus {zeta["other abstracts"]:.3f}. GPT-Neo
gives {zeta[SORTED]:.3f} with unrestricted sampling: it keeps to its topic less well.

At this length, top-k 50 and temperature 0.8 both match the human vocabulary. But they give
**{zeta["top-k 50"]:.3f}** and **{zeta["temperature 0.8"]:.3f}**: they return to their own words
more than people do. Human texts on different subjects differ widely too, so compare a model only
with its own originals.
""",
    recorded,
)

# %% [markdown]
# ## Chat models, and the length of a document
#
# A chat model expects a request, and not five words to continue. Give its arm an `instruction`,
# such as `"Write a medical abstract that begins: {opening}"`, and only its reply is measured.
# Replies are often short, and short documents change subject more often, which alone adds words. So
# we compare the models of a group with their originals twice: as written, and after cutting all
# their documents to the same lengths. Both comparisons are at one number of words.

# %%
gaps, groups = [], pd.Series({name: variations.group(arms[name]) for name in models})
for names in groups.groupby(groups).groups.values():
    whole = [words.encode(docs) for docs in (originals[names[0]], *map(written.get, names))]
    cut = heaps.match_lengths(whole, seed)
    for lengths, (theirs, *texts) in {"as written": whole, "cut alike": cut}.items():
        for name, text in zip(names, texts, strict=True):
            row = {"arm": name, "lengths": lengths, "length": text.lengths.mean()}
            row["human_length"] = theirs.lengths.mean()
            gaps.append(row | emulated.gap(text, theirs, seed, len(cut[0].ids)))


# %%
def by_length(run):
    return run["gaps"][run["gaps"].arm.isin(models if run is live else CHAT)]


if models:
    live["gaps"] = pd.DataFrame(gaps)
    caption = "Each model against its originals, at equal numbers of words."
    how = look | {"on": lambda run: source(run, by_length(run).arm)}
    live.table(by_length, caption, name="chat", **how)

# %% tags=["recorded", "remove-input"]
# @title What chat training does
chat = by_length(recorded).set_index(["arm", "lengths"])
base, tuned = (chat.loc[name] for name in CHAT)
say(
    f"""
SmolLM2 has 135 million parameters. Its base model continued the opening words, and its chat version
was asked to "Write a medical abstract that begins" with them. Both sampled without restriction. The
base model has **{base.ratio["as written"]:.2f}** times the human vocabulary, and the chat model
**{tuned.ratio["as written"]:.2f}** times. So being tuned and asked removes about half of the
excess, and we cannot tell which of the two does it.

Length explains little here. The documents of the two models average
{base.length["as written"]:.0f} and {tuned.length["as written"]:.0f} words, against the human
{base.human_length["as written"]:.0f}. Cut alike, the ratios are {base.ratio["cut alike"]:.2f} and
{tuned.ratio["cut alike"]:.2f}. A chat model is seldom sampled without restriction, though, and we
have seen that a restriction can turn an excess into a deficit.
""",
    recorded,
)

# %% [markdown]
# ## Newer models
#
# The Fast-DetectGPT study published short passages by people, each paired with a model's
# version, for models from GPT-2 XL to GPT-4. We did not choose their decoding, so this compares
# products as they were sampled, and not model sizes.

# %%
if paired and "newer" in wanted:
    live.uses(corpora.load(paired))
    live["newer"] = variations.newer(corpora.table(paired), seed)
if follow_up and "follow-up" in wanted:  # for the last figure
    live["follow_up"] = variations.follow_up(follow_up)

# %% tags=["recorded"]
newer = recorded["newer"].assign(pair=lambda t: t.model + ", " + t.domain).sort_values("pair")
left, right = figures.panels(2, height=4.2, sharey=True)
figures.forest(newer, "gap", "pair", ax=left).set_xlabel("Model's β less the humans'")
figures.forest(newer, "ratio", "pair", ax=right).set_xlabel("Model's vocabulary / the humans'")
left.axvline(0, color="0.4", linestyle=":")
right.axvline(1, color="0.4", linestyle=":")
caption = "In these samples, most models use fewer distinct words than people do."
alt = "Dot plots of the gap in β and the ratio of vocabularies, for each model and domain."
lengths = f"at equal lengths of {newer.tokens.min():,} to {newer.tokens.max():,} words"
show(left, caption, alt, f"{recorded.label_for('human_vs_llm')}, {lengths}")

# %% tags=["recorded", "remove-input"]
# @title How many pairs differ
say(
    f"""
Of the {len(newer)} pairs, the model's vocabulary is clearly smaller in
{np.sum(newer.ratio + newer.ratio_margin < 1)} and clearly larger
in {np.sum(newer.ratio - newer.ratio_margin > 1)}. An excess of new words is not a general mark of
machine text.
""",
    recorded,
)

# %% [markdown] tags=["recorded"]
# ## Everything on one scale
#
# In this figure of the recorded run, compare within a group. The paper's values and its follow-up's
# come from far larger corpora than our generated ones, and gaps in $\beta$ widen with size, as the
# two cleaning groups show. The follow-up sampled with top-k 50 and nucleus 0.9, and turned
# punctuation into spaces; we show its zero-shot runs on PubMed.

# %% tags=["recorded"]
axes = vocabulary.one_scale(variations.one_scale(recorded))
caption = "What moves Heaps' exponent (left), and the vocabulary over its human baseline (right)."
alt = "A dot plot of β under every decoding, model, cleaning and size, with published values below."
origin = f"{prompted(recorded)}; punctuation and size on all three PubMed sets together"
show(axes, caption, alt, origin, "one-scale")

# %% [markdown]
# ## Which decoding should you use?
#
# If you want text whose vocabulary is like a human's, the measure to watch is the ratio of the two,
# and how it moves as the text grows. A match that lasts is a flat line at 1.
#
# We say that a match **lasts** if the ratio stays within 5% of 1 over the text's last three
# doublings. It was **one crossing** if the ratio is clearly on one side of 1, and ends clearly over
# 5% away on the other. Other abstracts from the same corpus show what a lasting match looks like.


# %%
def followed(run):
    return shown(run) + ([] if run is live else ["other abstracts"])


def draw_ratios(run):
    curves = matching.curves(run, choices(run).index)
    ax = figures.lines(curves, "tokens", "ratio", "arm", "x", marker=".")
    ax.axhline(1, color="0.4", linestyle=":")
    ax.set_ylabel("Vocabulary / the humans'")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


def choices(run):
    rows = matching.follow(run, followed(run)).join(
        run["arms"].set_index("arm").filter(["repetition"])
    )
    return rows.sort_values("ratio", ascending=False)


# %%
live.show(
    draw_ratios,
    "Each arm's vocabulary as a share of the humans', as the text grows.",
    "One line for each decoding, of its vocabulary over the human one against text length.",
    finding="No decoding stays on the human curve. The two nearest cross it, and keep rising.",
    name="advice",
    on=prompted,
)
live.table(choices, "Where each arm ends, and at what cost in repetition.", **look)

# %% tags=["recorded", "remove-input"]
# @title Advice
best, usual = choices(recorded), faults.human_repetition["temperature 0.8"]
top, cool = best.loc["top-k 50"], best.loc["temperature 0.8"]
slope = fair_tests.growth(recorded, ["top-k 50", "temperature 0.8"]).slope
say(
    f"""
Both matches were **one crossing**. At {top.tokens:,} words, top-k 50 has {top.ratio:.2f} ±
{top.ratio_margin:.2f} times the human vocabulary, and temperature 0.8 has {cool.ratio:.2f} ±
{cool.ratio_margin:.2f}. The gap is still widening: their curves end on slopes of
{slope["top-k 50"]:.2f} and {slope["temperature 0.8"]:.2f}, and the human one on
{slope["human"]:.2f}. So, for GPT-Neo 125M and these abstracts:

- **For a human-sized vocabulary in up to {ratios.index.max():,} words, use top-k 50.** It is at
  most {(ratios["top-k 50"] - 1).abs().max():.1%} from the humans', and repeats about as much as
  they do. Temperature 0.8 repeats {cool.repetition / usual:.0f} times as much.
- **For more text, measure at the size that you need.** A setting that was tuned on a small sample
  gives too many words in a large one.
- **To study the model itself, sample without restriction. Never decode greedily**, and whatever
  you use, report it.
""",
    recorded,
)

# %% [markdown]
# ## What the recorded run shows
#
# - Decoding moves the *vocabulary* the most, and decides whether a model is above or below the
#   human curve. The settings that match the humans in a small sample overtake them in a large one.
# - GPT-Neo follows the law by a test that a closed list fails. With unrestricted sampling it has
#   more words than human text on any of our subjects, and a minority of the excess is non-words.
# - Larger models come nearer to the humans, slowly, on a ladder that stands in for the paper's.
# - At equal decoding, a small chat model has about half of its base model's excess.
# - Up to a million words, corpus size moves $\beta$ as much as anything. Decoding and cleaning
#   each move it by more than our ladder of model sizes does.
# - A value of $\beta$ means little without its decoding, its cleaning and its number of words.
#
# ## Exercises
#
# **1.** Take one arm's text and clean it both ways. Does the gap between model and human
# survive?

# %% tags=["solution"]
# @title Solution
for name in list(written)[:1]:
    rows = live["estimates"][live["estimates"].arm == name]
    both = rows.pivot(index=["rule", "tokens"], columns="text", values="beta")
    print(both.dropna().groupby("rule").last().round(3))

# %% [markdown]
# **2.** In the toy distribution at the top, find the temperature that leaves as much mass
# beyond rank 100 as nucleus sampling at 0.95. Are the two rules then the same?


# %% tags=["solution"]
# @title Solution
def beyond(weights, rank):
    return weights[rank:].sum() / weights.sum()


nucleus = reshaped["nucleus 0.95"]
match = min(
    np.linspace(0.5, 1, 501), key=lambda t: abs(beyond(p ** (1 / t), 100) - beyond(nucleus, 100))
)
print(f"temperature {match:.2f}; beyond rank 600 it leaves {beyond(p ** (1 / match), 600):.1%},")
print(
    f"and nucleus sampling {beyond(nucleus, 600):.1%}. One thins the tail; the other cuts it off."
)

# %% tags=["remove-cell"]
# @title Keep the results
numbers = compare(live, written) if written else pd.DataFrame({"beta": [], "types": []})
live.finish(**numbers.beta.add_prefix("beta "), **numbers.types.add_prefix("types "))
