"""``tokenlaws report`` as a user runs it, against reading the text and counting it in Python."""

import os
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from _timing import timed

from tokenlaws import corpora

data = os.environ.get("TOKENLAWS_DATA")
# In order of memory, since the system keeps only the peak of the largest process so far.
jobs = {"sotu": ["sotu"]}
if data:
    jobs = {"five novels": sorted(map(str, Path(data, "books").glob("*.txt"))), "imdb": ["imdb"]}
program = "import sys; from tokenlaws.cli import main; sys.exit(main())"


def command(*arguments: str) -> int:
    line = [sys.executable, "-c", program, "report", *arguments]
    return subprocess.run(line, capture_output=True).returncode


with tempfile.TemporaryDirectory() as folder:
    status, seconds, _ = timed(lambda: command(f"{folder}/missing.txt"))
    assert status == 1
    print(f"a mistaken path: {seconds:.1f} s")
    for name, sources in jobs.items():
        status, seconds, _ = timed(lambda s=sources: command(*s, "-o", f"{folder}/report.html"))
        assert status == 0
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        peak *= 1 if sys.platform == "darwin" else 1024
        print(f"{name}: {seconds:.1f} s, {peak / 1e9:.2f} GB")

find = re.compile(r"\w+(?:'\w+)*").findall
_, plain, _ = timed(
    lambda: Counter(word for doc in corpora.load(name) for word in find(doc.lower()))
)
print(f"{name}, words counted with re and Counter: {plain:.1f} s; ratio={plain / seconds:.2f}")
