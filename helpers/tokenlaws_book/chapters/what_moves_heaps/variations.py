"""Paper H's experiment with one choice varied at a time. Each variation is an arm."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tokenlaws import corpora, overlap, words
from tokenlaws_book import arms as parser
from tokenlaws_book.records import Record
from tokenlaws_book.shared import emulated

RULE = "delete_punctuation"
CLEANINGS = {RULE: "deleted", "space_punctuation": "turned to spaces", "ascii": "deleted, ASCII"}
DECODING = ("temperature", "top_k", "top_p")
OPTIONS = ("prompt_words", "clean_prompts", "precision", "instruction", "shard_size")
STAND_INS = {"human": "other subject", "closed_list": "closed list"}  # settings, and their groups
PARTS = ("human", "newer", "follow-up", "model losses", "human orders")
POOLED = "all together"  # every human corpus of a run, as one
# The recorded arms that decide the claims. A new arm counts only once it is named here.
DECODINGS = ["unrestricted", "nucleus 0.95", "temperature 0.9", "temperature 0.8", "top-k 50"]
DECODINGS += ["greedy"]
LADDER = ["pythia-70m", "pythia-160m", "pythia-410m", "pythia-1b", "pythia-1.4b"]
CHAT = ["SmolLM2", "SmolLM2-Instruct"]
PROMPTS = ["20-word prompt", "cleaned prompt"]
UNRESTRICTED, SECOND_RUN = "unrestricted", "unrestricted, int16"  # two runs of one decoding
HEADINGS = emulated.HEADINGS | {"documents": "Prompts", "longest": "Longest copy"}
HEADINGS |= {"unknown": "Unseen singletons", "human_unknown": "Unseen, for the humans"}
HEADINGS |= {"repetition": "Repetition", "human_repetition": "Repetition, for the humans"}
HEADINGS |= {"copied": "Mean copy", "copied_by_chance": "Mean copy by chance"}
HEADINGS |= {"per_token": "Loss, nats a token", "per_character": "Nats a character"}

Arms = Mapping[str, Mapping[str, Any]]
Run = Record


def settle(arms: parser.Arms) -> dict[str, dict[str, Any]]:
    """Each arm's changes. A control has no model, and so takes none of a model's settings."""
    settled = parser.settle(arms, {}, ["limit", "group", "model", *DECODING, *OPTIONS, *STAND_INS])
    for name, changes in settled.items():
        if controls := [key for key in STAND_INS if key in changes]:
            parser.settle({name: changes}, {}, ["limit", "group", controls[0]])
    return settled


def check(arms: parser.Arms, only: Sequence[str]) -> Sequence[str]:
    """Refuse a misspelt arm or setting. Return the arms and parts to run."""
    return parser.choose(settle(arms), only, PARTS)


def group(changes: Mapping[str, Any]) -> str:
    """The kind of an arm. Unless it says, only a change of decoding alone is ``decoding``."""
    kinds = [STAND_INS.get(key, "other") for key in changes if key not in ("limit", *DECODING)]
    return changes.get("group", kinds[0] if kinds else "decoding")


def each_model(arms: Arms, default: str) -> dict[str, dict[str, Any]]:
    """The first arm of each model, with its ``model`` and ``precision``."""
    first: dict[str, tuple[str, dict[str, Any]]] = {}
    for name, changes in arms.items():
        if not STAND_INS.keys() & changes:
            model, precision = changes.get("model", default), changes.get("precision", "auto")
            first.setdefault(model, (name, {"model": model, "precision": precision}))
    return dict(first.values())


def originals(
    corpus: Any, limits: Mapping[str, int | None], seed: int, **reading: Any
) -> dict[str, list[str]]:
    """Each arm's documents of over five words. All are the start of one sample."""
    most = max(filter(None, limits.values()), default=None)
    sample = corpora.load(corpus, most, seed, **reading)
    return {
        name: emulated.long_enough(sample[:size] if size else corpora.load(corpus, **reading), RULE)
        for name, size in limits.items()
    }


def _mean(name: str, values: Any) -> dict[str, float]:
    values = pd.Series(values, dtype=float)
    return {name: values.mean(), f"{name}_margin": 1.96 * values.sem()}


def examine(docs: Sequence[str], written: Any, known: pd.Series, seed: int) -> dict[str, Any]:
    """An emulation's repetition, copying, and singletons that the ``known`` counts lack."""
    human = [words.split(doc, RULE) for doc in docs]
    added = [words.split(r.text.removeprefix(r.prompt), RULE) for r in written.table().itertuples()]
    copied = list(map(overlap.longest_copy, added, human))
    counts, own = words.count(written, RULE), words.count(docs, RULE)
    singles, own_singles = counts.index[counts == 1], own.index[own == 1]
    invented = singles.difference(known.index)
    examples = np.random.default_rng(seed).permutation(invented)[:12]
    return {
        **emulated.cost(written),
        **_mean("repetition", list(map(overlap.repetition, added))),
        "human_repetition": np.mean(list(map(overlap.repetition, human))),
        **_mean("copied", copied),
        "copied_by_chance": np.mean(list(map(overlap.longest_copy, added, human[1:]))),
        "longest": max(copied),
        **_mean("unknown", singles.isin(invented)),
        "human_unknown": np.mean(known.reindex(own_singles, fill_value=0) <= 1),
        "examples": " ".join(word[:24] for word in examples),
    }


def curves(run: Record, names: Iterable[str]) -> pd.DataFrame:
    """The estimates of some arms, and of the most originals that any has, as the arm ``human``."""
    chosen = run["arms"][run["arms"].arm.isin(list(names))]
    largest = chosen.sort_values("documents", kind="stable").arm.iloc[-1]
    rows = run["estimates"][run["estimates"].arm.isin(chosen.arm) & (run["estimates"].rule == RULE)]
    human = rows[(rows.text == "human") & (rows.arm == largest)].assign(arm="human")
    return pd.concat([human, rows[rows.text == "model"]])


def compare(run: Record, names: Iterable[str]) -> pd.DataFrame:
    """Those arms and ``human`` at the largest size that all reach, with the arms' other columns."""
    return emulated.at_equal_size(curves(run, names)).join(run["arms"].set_index("arm"))


def ratios(run: Record, names: Iterable[str]) -> pd.DataFrame:
    """Each arm's vocabulary as a ``ratio`` to the human one, at the sizes that all reach."""
    rows = curves(run, names)
    rows = rows[rows.groupby("tokens").arm.transform("size") == rows.arm.nunique()]
    rows = rows.merge(rows[rows.arm == "human"], on="tokens", suffixes=("", "_human"))
    spread = np.hypot(rows.types_margin / rows.types, rows.types_margin_human / rows.types_human)
    ratio = rows.types / rows.types_human
    rows = rows[["arm", "tokens"]].assign(ratio=ratio, ratio_margin=ratio * spread)
    return rows[rows.arm != "human"].sort_values(["tokens", "ratio"], ascending=[True, False])


def with_losses(run: Record, names: Sequence[str]) -> pd.DataFrame:
    """As ``compare``, in the order named, with each model's loss on the human documents."""
    losses = run["losses"].set_index("scored").filter(like="per_")
    return compare(run, names).join(losses).loc[[*names, "human"]]


def label(run: Record, corpus: str, place: int) -> str:
    """The run and one corpus. A file has another name there, and is found by its ``place``."""
    named = [key for key, one in run.sources.items() if one["corpus"] == corpus]
    return run.label_for(*named or [list(run.sources)[place]])


def source(run: Record, names: Iterable[str]) -> str:
    """The run, the corpus that gave its prompts, and how many the named arms had."""
    prompts = run["arms"].documents[run["arms"].arm.isin(list(names))]
    sizes = " to ".join(f"{n:,}" for n in prompts.agg(["min", "max"]).unique())
    return f"{label(run, run.about['parameters']['corpus'], 0)}, with {sizes} prompts in an arm"


def newer(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The gap for each ``domain`` and ``model`` of a table of texts. ``label`` 1 is the model."""
    rows = []
    for (domain, model), pair in table.groupby(["domain", "model"]):
        human, machine = (words.encode(pair.text[pair.label == label]) for label in (0, 1))
        rows.append({"domain": domain, "model": model, **emulated.gap(machine, human, seed)})
    return pd.DataFrame({"arm": "newer", **row} for row in rows)


def follow_up(path: str) -> pd.DataFrame:
    """The zero-shot GPT-Neo fits on PubMed, and the humans', from the authors' later study."""
    fits = pd.read_csv(os.path.expandvars(path)).query("corpus == 'pubmed' and vocab == 'open'")
    fits = fits.query("model_name == 'human' or (model_name == 'gptneo' and prompt == 'zeroshot')")
    means = fits.groupby(["model_name", "model_size"])[["beta", "total_words"]].mean()
    return means.assign(arm="follow-up")


def one_scale(run: Record) -> dict[str, pd.DataFrame]:
    """Groups of rows, by name, with ``beta`` and the ``ratio`` of types to a human baseline."""
    even = compare(run, DECODINGS + LADDER).assign(ratio=lambda t: t.types / t.types["human"])
    size, pooled = even.tokens.max(), run["human"].query("corpus == 'all together'")
    rules = pooled.set_index(pooled.rule.str.split("_").str[0]).drop("ascii")
    cleaned = rules[rules.tokens == size], rules.groupby(level=0).last()
    early, late = (rows.assign(ratio=rows.types / rows.types["delete"]) for rows in cleaned)
    sizes = rules.loc["delete"].query(f"tokens in [{size}, 1024000] or tokens == tokens.max()")
    paper = emulated.PUBLISHED[["beta"]].set_axis(["human", "125M", "1.3B", "2.7B"])
    later = run["follow_up"].set_index("model_size").beta[["none", "125m", "1.3b", "2.7b"]]
    return {
        f"Decoding, {size:,} words": even.drop(LADDER),
        f"Model size, {size:,} words": even.loc[LADDER],
        f"Punctuation, {size:,} human words": early,
        "Punctuation, all human words": late,
        "Corpus size, human": sizes.set_axis([f"{n:,} words" for n in sizes.tokens]),
        "Paper H, about 70M words": paper,
        "Its follow-up, about 10M words": paper.assign(beta=later.to_numpy()),
    }
