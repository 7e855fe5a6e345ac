"""A 5-gram model of up to 20 million tokens, against NLTK, and KenLM if lmplz is on the PATH.

Our times include scoring the held-out tokens. The peers only estimate their models.
"""

import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from _timing import corpus, timed
from nltk import everygrams, lm

from tokenlaws import bpe, corpora, ngrams

ORDER, MOST, FOR_NLTK = 5, 20_000_000, 200_000

docs = corpora.load(corpus("imdb"))
tokenizer = bpe.train(docs, 1000).to_tokenizer()
ids, size = bpe.encode(tokenizer, docs)[0], tokenizer.get_vocab_size()
held_out, training = ids[-200_000:], ids[:-200_000][:MOST]
ngrams.kneser_ney(training[:99], held_out[:99])  # compile
losses, seconds, memory = timed(partial(ngrams.kneser_ney, training, held_out, ORDER, size))
print(f"{docs.label}, {len(training):,} tokens: {seconds:.1f} s, {memory:.2f} GB")
print(f"held-out loss {losses.mean():.4f} nats a token")

few = training[:FOR_NLTK]
ours = timed(partial(ngrams.kneser_ney, few, held_out[: FOR_NLTK // 10], ORDER, size))[1]
words, model = list(map(str, few)), lm.KneserNeyInterpolated(ORDER)
theirs = timed(partial(model.fit, [everygrams(words, max_len=ORDER)], words))[1]
print(f"{len(few):,} tokens: ours {ours:.2f} s; NLTK {theirs:.1f} s; ratio={theirs / ours:.0f}")

if lmplz := shutil.which("lmplz"):
    with tempfile.TemporaryDirectory() as folder:
        (text := Path(folder, "ids.txt")).write_text(" ".join(map(str, training.tolist())) + "\n")
        command = [lmplz, "-o", str(ORDER), "-S", "4G", "-T", folder, "--discount_fallback"]
        command += ["--text", str(text), "--arpa", os.devnull]
        theirs = timed(partial(subprocess.run, command, check=True, capture_output=True))[1]
    print(f"ours {seconds:.1f} s; lmplz {theirs:.1f} s; ratio={theirs / seconds:.1f}")
