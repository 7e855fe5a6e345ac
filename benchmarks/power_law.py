"""A discrete power-law fit with its search for xmin, against the powerlaw package."""

import warnings

import powerlaw
from _timing import corpus, timed

from tokenlaws import corpora, words, zipf

warnings.simplefilter("ignore")
moby_dick = powerlaw.load_test_dataset("words")
warm_up = timed(lambda: zipf.fit_power_law(moby_dick))[1]
print(f"compiling, or loading compiled code (not counted below): {warm_up:.1f} s")
test, seconds, _ = timed(lambda: zipf.bootstrap_power_law(moby_dick, 1000))
print(f"1,000 bootstrap rounds on Moby Dick: {seconds:.1f} s, p = {test.p_value:.2f}")

docs = corpora.load(corpus("imdb"))
counts = words.count(docs).to_numpy()
ours, seconds, _ = timed(lambda: zipf.fit_power_law(counts))
theirs, peer_seconds, _ = timed(lambda: powerlaw.Fit(counts, discrete=True, verbose=False))
print(f"{docs.label}, {len(counts):,} types")
print(f"ours: xmin {ours.xmin}, alpha {ours.alpha:.4f}")
print(f"powerlaw: xmin {theirs.xmin:.0f}, alpha {theirs.power_law.alpha:.4f}")
print(f"ours {seconds:.3f} s; powerlaw {peer_seconds:.2f} s; ratio={peer_seconds / seconds:.1f}")
