"""Chapter 3: paper B's Figs. 3 to 5 on fresh draws, and then with other sizes, rules and texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from os.path import expandvars

import numpy as np
import pandas as pd

from tokenlaws import bpe, corpora, entropy, zipf
from tokenlaws.support.errors import as_list, check_integer
from tokenlaws.support.tables import thin
from tokenlaws_book import experiments
from tokenlaws_book.chapters.bpe_emergence import emergence, schemes
from tokenlaws_book.experiments import Results
from tokenlaws_book.shared import reading, subsets
from tokenlaws_book.shared.boundaries import ACROSS, BOUNDARIES, WITHIN

Text = Sequence[str]
_POINTS = 90  # of a rank-frequency curve


@dataclass(frozen=True, kw_only=True)
class Settings(experiments.Settings):
    """The notebook's cell of parameters says what each is."""

    merges: int
    books: list[str]
    subset: int
    sizes: list[int]
    draws: int
    scheme_depths: list[int]

    def __post_init__(self) -> None:
        check_integer("merges", self.merges, 10, bpe.MAX_MERGES)
        for depth in as_list("scheme_depths", self.scheme_depths):
            check_integer("a depth in scheme_depths", depth, 1)


def run(settings: Settings) -> Results:
    """Reproduce the paper on subsets, and then vary one thing at a time."""
    results, source = Results(), (settings.corpus, settings.limit, settings.seed)
    docs = results.uses(corpora.load(*source, **settings.reading))
    held_out = subsets.held_out(*source, **settings.reading)
    pool = results.uses(held_out) if held_out else docs
    books = [results.uses(corpora.load(expandvars(p), unit="paragraph")) for p in settings.books]
    fresh = subsets.draw(pool, settings.subset, settings.draws, settings.seed)
    depths = emergence.grid(min(settings.merges, reading.DEPTH))

    results["subset"] = pd.concat(
        emergence.measure(text, "classic", depths).assign(draw=number)
        for number, text in enumerate(fresh)
    )
    results["subset_ranks"] = _four_depths(bpe.train(fresh[0], depths[-1], "classic"))
    results["sizes"] = pd.concat(
        emergence.measure(text, boundary, depths[-1:]).assign(rule=name, **place)
        for place, text in subsets.ladder(docs, settings.sizes, settings.draws, settings.seed)
        for name, boundary in BOUNDARIES.items()
    )
    paths = _whole_corpus(results, docs, settings.merges)
    results["schemes"] = _schemes(fresh, settings)
    results["flows"] = _flows({docs.name: paths[ACROSS]}, docs, books, settings)
    results.numbers = dict(paths[ACROSS].iloc[-1], word_exponent=paths[WITHIN].exponent.iloc[-1])
    return results


def _four_depths(run: bpe.Run) -> pd.DataFrame:
    depths = sorted({min(depth, run.depth) for depth in (0, 100, 1000, reading.DEPTH)})
    return pd.concat(zipf.rank_table(run.counts(d), _POINTS).assign(depth=d) for d in depths)


def _whole_corpus(results: Results, docs: Text, merges: int) -> dict[str, pd.DataFrame]:
    """Keep the tables of each rule on all the text, and return each rule's full trajectory."""
    runs = {name: bpe.train(docs, merges, BOUNDARIES[name]) for name in reversed(BOUNDARIES)}
    paths = {name: run.trajectory() for name, run in runs.items()}
    depths = emergence.grid(min(run.depth for run in runs.values()))
    cuts = [({"rule": n, "depth": d}, run.counts(d)) for n, run in runs.items() for d in depths]

    results["fits"] = pd.DataFrame(at | vars(zipf.fit_ols(counts)) for at, counts in cuts)
    results["ranks"] = pd.concat(zipf.rank_table(c, _POINTS).assign(**at) for at, c in cuts)
    results["parts"] = pd.DataFrame(at | fit for at, c in cuts for fit in emergence.parts(c))
    results["anchors"] = pd.DataFrame(at | _entropies(counts) for at, counts in cuts)
    results["tokens"] = emergence.newest(runs[ACROSS], depths)
    results["landmarks"] = pd.DataFrame(
        {"rule": name, **emergence.landmarks(path, depths)} for name, path in paths.items()
    )
    results["trajectory"] = pd.concat(
        path.join(emergence.margins(docs, merges, BOUNDARIES[name]))
        .loc[thin(path, 300).index.union(depths)]
        .assign(rule=name)
        for name, path in paths.items()
    )
    return paths


def _entropies(counts: pd.Series) -> dict[str, float]:
    return {
        "measured": entropy.shannon(counts),
        "Eq. 17, middle rank": entropy.zipf_prediction(counts),
        "Eq. 17, stable range": entropy.zipf_prediction(counts, entropy.stable_range(counts)[2]),
        "exact Zipf": entropy.exact_zipf(len(counts)),
        "ceiling": np.log(len(counts)),
    }


def _schemes(fresh: Sequence[Text], settings: Settings) -> pd.DataFrame:
    """On each draw: BPE, the other schemes, and BPE on texts with no language in them."""
    added, cases = sorted({min(depth, settings.merges) for depth in settings.scheme_depths}), []
    for number, text in enumerate(fresh):
        found = {"BPE": emergence.measure(text, "classic", added)}
        found |= {scheme: schemes.measure(text, scheme, added) for scheme in schemes.SCHEMES}
        for name, null in schemes.null_texts(text, settings.seed + number).items():
            found[f"{name}, BPE"] = emergence.measure(null, "classic", added)
        cases += [rows.assign(case=name, draw=number) for name, rows in found.items()]
    return pd.concat(cases)[["case", "draw", "depth", "types", "exponent", "r_squared"]]


def _flows(
    known: dict[str, pd.DataFrame], docs: Text, books: list[corpora.Corpus], settings: Settings
) -> pd.DataFrame:
    """The exponent across spaces: the ``known`` trajectory, then null texts, then each book."""
    novels = {book.name.removesuffix(".txt"): book for book in books}
    texts = schemes.null_texts(docs, settings.seed) | novels
    paths = known | {name: bpe.train(t, settings.merges).trajectory() for name, t in texts.items()}
    flows = []
    for name, path in paths.items():
        kept = thin(path).index.union([min(reading.DEPTH, len(path) - 1)])
        flows.append(path.loc[kept].assign(start=name, book=name in novels))
    return pd.concat(flows)[["start", "book", "depth", "exponent", "r_squared"]]
