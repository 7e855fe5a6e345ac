"""The subcommand that has a model rewrite a user's corpus, and sets its text against theirs."""

import argparse
import json
import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from tokenlaws.cli import _reading
from tokenlaws.support.errors import InputError, check_choice, check_integer, option

if TYPE_CHECKING:
    from tokenlaws.corpora import Corpus
    from tokenlaws.models.generation import Decoding, Emulation
    from tokenlaws.report import Report

Flags = dict[str, Any]
_TEMPERATURES = (0.6, 0.8, 1.0, 1.2)
_MOST_TEMPERATURES = 12
_SHARED = ("instruction", "prompt_words", "max_tokens", "seed")
_LOCAL = ("precision", "batch_size")
_SERVED = ("concurrency", "api_key_env", "extra_body")


def add(commands: Any) -> None:
    command = commands.add_parser(
        "emulate",
        help="ask whether a model writes like a person",
        description="Have a model rewrite your documents from their first words, at several "
        "temperatures. Find the one that is closest to yours, and what still differs there.",
        argument_default=argparse.SUPPRESS,
    )
    command.set_defaults(run=_emulate)
    flag = command.add_argument
    flag("sources", nargs="+", metavar="SOURCE", help="human text: a file, folder, name or Hub id")
    flag("--model", required=True, help="a Hub id, a folder, or a server's name for the model")
    flag("-o", "--output", required=True, metavar="FOLDER", help="for report.html and the text")
    flag("--force", action="store_true", help="replace another experiment, or files of your own")
    flag("--instruction", help="the message for a chat model; {opening} is the first words")
    flag = command.add_argument_group("decoding").add_argument
    flag(
        "--temperature",
        type=float,
        nargs="+",
        action="extend",
        help="by default 0.6 0.8 1 1.2, and then the one that is estimated to be closest",
    )
    flag("--top-k", type=int, help="keep this many of the likeliest tokens; all by default")
    flag("--top-p", type=float, help="keep the likeliest tokens that hold this share; 1 by default")
    flag("--prompt-words", type=int, help="the words that the model is given; 5 by default")
    flag("--max-tokens", type=int, help="the longest reply; 1024 by default")
    flag("--seed", type=int, help="of the sample and the text")
    flag = command.add_argument_group("a model on this machine").add_argument
    flag("--precision", help="auto (default), float32, bfloat16 or float16")
    flag("--batch-size", type=int, help="documents at once; 128 by default")
    flag = command.add_argument_group("a model behind a server").add_argument
    flag("--server", metavar="URL", help="such as http://127.0.0.1:8000/v1")
    flag("--api-key-env", metavar="NAME", help="the environment variable that holds its key")
    flag("--concurrency", type=int, help="requests at once; 8 by default")
    flag("--extra-body", metavar="JSON", help="more fields for each request; null drops one")
    _reading.add(command, limit="sample N documents; 100 by default")
    flag = command.add_argument_group("the report").add_argument
    flag("--words", metavar="N", help="answer for the size that you plan, such as 10M")
    flag("--export", metavar="FOLDER", help="write tables, figures, methods and ban lists there")
    flag("--no-samples", dest="samples", action="store_false", help="show none of your text")
    flag("--rule", help="what counts as a word; by default, what suits the human text's script")


def _some(given: Flags, *names: str) -> Flags:
    return {name: given[name] for name in names if name in given}


def _checked_decodings(given: Flags) -> "list[Decoding]":
    from tokenlaws.models import generation, served

    for name in _some(given, *(_LOCAL if "server" in given else _SERVED)):
        raise InputError(
            f"{option(name)} is in the wrong place. --precision and --batch-size are for a model "
            "on this machine. --concurrency, --api-key-env and --extra-body need --server."
        )
    highest = served.highest_temperature(given["model"])
    temperatures = given.get("temperature", [t for t in _TEMPERATURES if t <= highest])
    if len(set(temperatures)) > _MOST_TEMPERATURES:
        raise InputError(f"--temperature takes up to {_MOST_TEMPERATURES} values.")
    truncation = _some(given, "top_k", "top_p")
    # Adding 0 turns -0.0 into 0.0, which names a file.
    return [generation.Decoding(t + 0, **truncation) for t in sorted(set(temperatures))]


def _load(given: Flags, **changes: Any) -> "Corpus":
    from tokenlaws import corpora

    sources = given["sources"]
    reading = {"limit": 100} | _reading.given(argparse.Namespace(**given)) | _some(given, "seed")
    return corpora.load(sources if len(sources) > 1 else sources[0], **reading | changes)


def _from_server(docs: list[str], decodings: "list[Decoding]", given: Flags) -> "list[Emulation]":
    from tokenlaws import cleaning
    from tokenlaws.models import served
    from tokenlaws.models.generation import prompt

    try:
        extra_body = json.loads(given.get("extra_body", "{}"))
    except ValueError as error:
        raise InputError(f"--extra-body is not JSON ({error}). Put it in single quotes.") from None
    settings = served.Settings(extra_body=extra_body, **_some(given, "model", "server", *_SHARED))
    if served.Journal(settings.server, settings.model).has_format_1:
        # Those replies are stored under the documents as they were before cleaning. Only the
        # opening is sent, so wherever that is the same, the stored reply is the one that is wanted.
        words = settings.prompt_words
        uncleaned = {cleaning.clean(doc)[0]: doc for doc in _load(given, clean=False)}
        pairs = [(doc, uncleaned.get(doc, doc)) for doc in docs]
        docs = [old if prompt(old, words) == prompt(new, words) else new for new, old in pairs]
    return served.emulate(docs, settings, decodings, **_some(given, "concurrency", "api_key_env"))


def _from_this_machine(
    docs: list[str], decodings: "list[Decoding]", given: Flags
) -> "list[Emulation]":
    from tokenlaws.models import generation

    written = []
    for decoding in decodings:
        _reading.note(f"Temperature {decoding.temperature:g}")
        options = _some(given, "model", *_SHARED, *_LOCAL)
        written.append(generation.emulate(docs, decoding=decoding, **options))
    return written


def _written(docs: list[str], decodings: "list[Decoding]", given: Flags) -> "list[Emulation]":
    with _reading.relayed():
        return (_from_server if "server" in given else _from_this_machine)(docs, decodings, given)


def _report(docs: list[str], written: "list[Emulation]", given: Flags) -> "Report":
    from tokenlaws import report
    from tokenlaws.report.arms import HUMAN

    # Extra fields may hold a secret, and the page may be passed on.
    shown = given | dict.fromkeys(_some(given, "extra_body"), "...")
    arms = sorted((arm.settings["decoding"]["temperature"], arm) for arm in written)
    return report.make(
        {HUMAN: docs} | {f"temperature {temperature}": arm for temperature, arm in arms},
        reference=HUMAN,
        command=_reading.typed("emulate", shown),
        **_some(given, "samples", "rule", "seed", "clean", "words"),
    )


def _emulate(flags: argparse.Namespace) -> None:
    from tokenlaws import words
    from tokenlaws.report import arms
    from tokenlaws.tokenisers.size_law import count

    given = {name: value for name, value in vars(flags).items() if name not in ("command", "run")}
    page = os.path.join(flags.output, arms.PAGE)
    with _reading.plainly():
        decodings = _checked_decodings(given)
        check_choice("rule", rule := given.get("rule", "auto"), ("auto", *words.RULES))
        check_integer("prompt_words", prompt_words := given.get("prompt_words", 5), 1, 100_000)
        count("words", given.get("words", 1000), 1000)
        docs = _load(given)
        folder = arms.check_folder(
            flags.output,
            [decoding.temperature for decoding in decodings],
            flags.sources,
            docs=docs,
            **_some(given, "model", "export", "force"),
        )
        doubts = arms.check_originals(docs, rule, prompt_words)
        _reading.note(*docs.notes, f"Rewriting {docs.label}", *doubts)
        if seeks := "temperature" not in given:
            _reading.note(
                f"After these {len(decodings)} temperatures comes one more, where the vocabularies "
                f"are estimated to meet. It adds up to {len(docs):,} requests, one for each "
                "document. To choose them all yourself, give --temperature."
            )
        written = _written(docs, decodings, given)
        made = _report(docs, written, given)
        closest = made.tables.get("closest") if seeks else None
        for crossing in () if closest is None else closest.temperature.dropna().round(2):
            if (extra := replace(decodings[0], temperature=crossing)) not in decodings:
                written += _written(docs, [extra], given)
                made = _report(docs, written, given)
        removed = arms.save(folder, docs, written)  # only now, when the new page is complete
        made.write(page, sources=flags.sources, **_some(given, "export", "force"))
    if removed:
        _reading.note(f"Removed the files of {removed} other temperatures from {flags.output}")
    _reading.note(*made.doubts)
    print(_reading.line(made.answer), _reading.line(f"The report is in {page}"), sep="\n")
