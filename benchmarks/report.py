"""``tokenlaws report`` as a user runs it, against reading the text and counting it in Python."""

import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from _timing import timed

PROGRAM = "import sys; from tokenlaws.cli import main; sys.exit(main())"


def command(label: str, *arguments: object, status: int = 0) -> float:
    """Print the seconds and the peak memory of one report."""
    line = [sys.executable, "-c", PROGRAM, "report", *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, ended, used = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(ended)
    assert process.returncode == status, label
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    work = used.ru_utime + used.ru_stime
    print(f"{label}: {seconds:.1f} s, {work:.1f} s of CPU, {peak:.2f} GB", flush=True)
    return seconds


def frequency_list(path: Path, types: int = 1_000_000) -> Path:
    """Counts as in a large corpus: Zipf's law, which gets steeper beyond rank 10,000."""
    ranks = np.arange(1, 4 * types)
    counts = np.random.default_rng(0).poisson(2e7 / ranks / (1 + ranks / 1e4) ** 0.8)
    counts = np.sort(counts)[::-1][:types]
    counts = np.maximum(counts, 1)
    path.write_text("".join(f"w{rank:x}\t{count}\n" for rank, count in enumerate(counts.tolist())))
    return path


def tenfold(docs: list[str], path: Path) -> Path:
    """Ten rounds of a corpus. Each shuffles every document, and respells the words seen once."""
    counts, draws = Counter(word for doc in docs for word in doc.split()), random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for letter in "abcdefghij":
            for doc in docs:
                found = [word if counts[word] > 1 else letter + word for word in doc.split()]
                draws.shuffle(found)
                print(*found, file=file)
    return path


if __name__ == "__main__":
    data = os.environ.get("TOKENLAWS_DATA")
    name = "imdb" if data else "sotu"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        page = "-o", folder / "report.html"
        command("a mistaken path", folder / "missing.txt", status=1)
        command("a small report, which compiles if it is the first", "sotu", "--limit", 300, *page)
        if data:
            command("five novels", *sorted(Path(data, "books").glob("*.txt")), *page)
        seconds = command(name, name, *page)
        listed = frequency_list(folder / "list.tsv")
        command("a list of a million words", listed, "--format", "counts", *page)

        from tokenlaws import corpora  # only now: a child's peak memory starts from its parent's

        command(f"ten times {name}", tenfold(corpora.load(name), folder / "tenfold.txt"), *page)
    find = re.compile(r"\w+(?:'\w+)*").findall
    _, plain, _ = timed(lambda: Counter(w for doc in corpora.load(name) for w in find(doc.lower())))
    print(f"{name}, words counted with re and Counter: {plain:.1f} s; ratio={plain / seconds:.2f}")
