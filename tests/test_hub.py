"""The named corpora, through the real ``datasets`` library and a Hub on loopback."""

import json
import os
import subprocess
import sys

import hub

PROGRAM = """
import json
import pytest
from tokenlaws import corpora

pytestmark = pytest.mark.slow
found = {name: corpora.load(name) for name in ("imdb", "20newsgroups", "ag_news", "sms_spam")}
found["pubmed"] = corpora.load("pubmed", 30, seed=None)
found["by id"] = corpora.load("ucirvine/sms_spam", 30, seed=None)
found["held out"] = sorted(corpora.train_test("imdb")[1])
print(json.dumps(found))
"""


def test_each_named_corpus_loads_by_its_real_id_splits_and_column(tmp_path):
    docs = [f"Document number {n}." for n in range(100)]
    with hub.serve(hub.data_sets(tmp_path, docs)) as server:
        how = {"env": os.environ | server.environment, "capture_output": True, "text": True}
        result = subprocess.run([sys.executable, "-c", PROGRAM], **how)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == {
        **dict.fromkeys(("imdb", "20newsgroups", "ag_news"), docs[::2] + docs[1::2]),
        **dict.fromkeys(("pubmed", "by id"), docs[:30]),
        "sms_spam": docs,
        "held out": sorted(docs[1::2]),
    }
