"""The subcommand that trains a tokeniser on a user's corpus, and saves it."""

import argparse
import sys
from typing import Any

from tokenlaws.cli import _reading
from tokenlaws.support.errors import InputError, check_integer


def add(commands: Any) -> None:
    command = commands.add_parser(
        "tokenizer",
        help="train a tokeniser on your own text",
        description="Train BPE, and write a folder that AutoTokenizer.from_pretrained opens. "
        "Any text decodes back unchanged.",
    )
    command.set_defaults(run=_tokenizer)
    flag = command.add_argument
    flag("source", nargs="+", metavar="SOURCE", help="a file, folder, pattern, name or Hub id")
    flag("-o", "--output", required=True, metavar="FOLDER", help="a new or empty folder")
    flag("--size", type=int, metavar="N", help="exactly N entries; by default, as recommended")
    flag(
        "--boundary",
        choices=("word", "none"),
        default="word",
        help="word (default), or none to let tokens cross spaces",
    )
    flag("--seed", type=int, default=0, metavar="N", help="of the samples")
    _reading.add(command)


def _tokenizer(options: argparse.Namespace) -> None:
    from tokenlaws import bpe, corpora, tokenisers

    size, lines = options.size, []
    with _reading.plainly():
        if size is not None:
            check_integer("size", size, bpe.MIN_SIZE, bpe.MAX_MERGES)
        tokenisers.check_folder(options.output)
        source = options.source if len(options.source) > 1 else options.source[0]
        docs = corpora.load(source, seed=options.seed, **_reading.given(options))
        for note in docs.notes:
            print(_reading.line(note), file=sys.stderr)
        if size is None:
            advice = tokenisers.recommend(docs, options.boundary, options.seed)
            lines.append(f"{advice.reason} Choose another with --size.")
        run = bpe.train(docs, size or advice.size, options.boundary)
        size = size or min(advice.size, run.sizes[-1])
        if size not in run.sizes:
            raise InputError(
                f"This text fills only {run.sizes[-1]:,} entries. Lower --size, or add more text."
            )
        tokenisers.save(run.to_tokenizer(size=size), options.output)
    lines.append(f"Wrote {size:,} entries, learnt from {docs.label}, to {options.output}")
    print(*map(_reading.line, lines), sep="\n")
