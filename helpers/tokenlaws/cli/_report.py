"""The subcommand that writes a report on a user's own corpora."""

import argparse

from tokenlaws.cli import _reading


def add(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    command = commands.add_parser(
        "report",
        help="write one page on your own text",
        description="Measure one corpus, or compare several, and write one self-contained page.",
        argument_default=argparse.SUPPRESS,  # the defaults are those of report.make
    )
    command.set_defaults(run=_report)
    flag = command.add_argument
    flag("sources", nargs="+", metavar="SOURCE", help="a file, folder, pattern, name or Hub id")
    flag("-o", "--output", default="report.html", metavar="FILE", help="report.html by default")
    flag("--by", metavar="COLUMN", help="compare the groups that a column of one table makes")
    flag("--reference", metavar="NAME", help="set the others against this corpus or group")
    flag("--words", metavar="N", help="with --reference, the size that you plan, such as 10M")
    flag("--export", metavar="FOLDER", help="write tables, figures, methods and ban lists there")
    flag("--force", action="store_true", help="replace files that a report did not write")
    flag("--full", action="store_true", help="show every section, even with --reference")
    flag("--no-samples", dest="samples", action="store_false", help="show no text and no path")
    _reading.add(command, "; or counts, or spectrum")
    flag = command.add_argument_group("measuring").add_argument
    flag(
        "--tokenizer",
        dest="tokenizers",
        action="append",
        metavar="NAME",
        help="score a pretrained tokeniser: a Hub id, a file or a folder; may be repeated",
    )
    flag("--rule", help="what counts as a word; by default, what suits each corpus's script")
    flag("--merges", type=int, metavar="N", help="the most merges that BPE makes")
    flag("--boundary", help="word (default), classic, or none to let merges cross spaces")
    flag("--bpe-characters", type=int, metavar="N", help="BPE uses a sample beyond N characters")
    flag("--seed", type=int, metavar="N", help="of the samples and intervals")


def _report(options: argparse.Namespace) -> None:
    from tokenlaws import report

    given = {name: value for name, value in vars(options).items() if name not in ("command", "run")}
    with _reading.plainly():
        made = report.make(**given, command=_reading.typed("report", given))
    _reading.note(*made.notes)
    print(*map(_reading.line, [*made.summary, f"The report is in {options.output}"]), sep="\n")
