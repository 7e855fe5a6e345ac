"""Generated text in the cache: one corpus to a folder, damage, and what releases stored."""

import errno
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import tiny

from tokenlaws import InputError, corpora
from tokenlaws.models import _pretrained
from tokenlaws.models.generation import Decoding, emulate, loss
from tokenlaws.models.local import _shards
from tokenlaws.support import stored

SMALL = {"shard_size": 2, "max_tokens": 24, "precision": "float32"}
# formats/generated-1 is a cache that release 0.1.0 filled with GPT-Neo: FIRST and then SECOND at
# seed 0, which it put in one folder, and FIRST and UNSPACED at seeds 1 and 2.
FIRST = [f"The cat number {n} sat on the mat, and then it slept." for n in range(4)]
SECOND = ["A dog barked at the moon all night long."]
UNSPACED = ["我们今天在北京大学学习中文，然后回家吃饭。"]


@pytest.fixture(scope="module")
def model(tmp_path_factory, speeches):
    return tiny.save(tmp_path_factory.mktemp("model"), speeches[:50])


@pytest.fixture
def made(monkeypatch):
    """The numbers of the shards that are made."""
    numbers, real = [], _shards.make
    monkeypatch.setattr(_shards, "make", lambda *args: numbers.append(args[1]) or real(*args))
    return numbers


@pytest.fixture
def released(cache, monkeypatch):
    shutil.copytree(Path(__file__).parent / "formats/generated-1", cache / "generated")
    shards = sorted(cache.glob("generated/*/*.parquet"))
    revision = stored.about(stored.read(shards[0]))["settings"]["revision"]
    monkeypatch.setattr(_pretrained, "revision", lambda *_, **__: revision)
    monkeypatch.setattr(_pretrained, "chat_template", lambda *_: "")
    monkeypatch.setattr(_shards, "make", lambda *_: 1 / 0)
    return shards


def test_a_folder_holds_one_corpus_and_a_longer_one_reuses_its_start(model, speeches, cache, made):
    parts = (speeches[:4], speeches[10:13], speeches[:6], speeches[:2])
    runs = [emulate(iter(docs), model, **SMALL) for docs in parts]
    assert made == [0, 1, 0, 1, 2]
    assert sorted(cache.glob("generated/*")) == sorted(run.shards[0].parent for run in runs)
    for docs, run in zip(parts, runs, strict=True):
        assert len(corpora.load(run.shards[0].parent)) == len(corpora.load(run.shards)) == len(docs)


def test_batch_size_and_numpy_scalars_name_the_same_shards(model, cache, made):
    first = emulate(FIRST, model, Decoding(0.5, 50), **SMALL)
    decoding = Decoding(np.float32(0.5), np.int64(50))
    again = emulate(np.array(FIRST), model, decoding, batch_size=1, seed=np.int8(0), **SMALL)
    assert again.shards == first.shards and made == [0, 1]


def test_a_deleted_shard_is_made_again_and_drafts_are_removed(model, cache, made):
    run = emulate(FIRST, model, **SMALL)
    text = list(run)
    run.shards[0].unlink()
    (run.shards[0].parent / ".partial-abcd1234").mkdir()
    with pytest.raises(InputError, match="missing"):
        list(run)
    assert list(emulate(FIRST, model, **SMALL)) == text and made == [0, 1, 0]
    assert sorted(cache.glob("generated/*/*")) == run.shards


def test_no_change_to_a_shard_passes_as_other_text(model, cache):
    run = emulate(FIRST[:2], model, **SMALL)
    path, table, data = run.shards[0], run.table(), run.shards[0].read_bytes()
    for start in range(0, len(data), 16):
        path.write_bytes(data[:start] + bytes(2) + data[start + 2 :])
        try:
            assert run.table().equals(table)
        except InputError as error:
            assert f"{path} is damaged" in str(error)
    path.write_bytes(data[:-9])
    with pytest.raises(InputError, match="000000.*damaged"):
        emulate(FIRST[:2], model, **SMALL)


def test_a_read_only_cache_gives_what_it_holds(model, cache, monkeypatch):
    text = list(emulate(FIRST, model, **SMALL))

    def refuse(*_, **__):  # permissions do not bind root, so refuse by hand
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(os, "mkdir", refuse)
    assert [list(emulate(FIRST[:n], model, **SMALL)) for n in (4, 2)] == [text, text[:2]]
    with pytest.raises(InputError, match="TOKENLAWS_CACHE"):
        emulate(SECOND, model, **SMALL)


@pytest.mark.parametrize("batch_size", [128, 3])
def test_shards_of_format_1_are_found(released, batch_size):
    alone = emulate(FIRST, seed=1, batch_size=batch_size, **SMALL)
    assert len(alone.shards) == 2 and set(alone.shards) < set(released)
    for docs in (FIRST, SECOND):
        run = emulate(docs, batch_size=batch_size, **SMALL)
        assert run.table().prompt.str.split().tolist() == [doc.split()[:5] for doc in docs]
        assert len(corpora.load(run.shards[0].parent)) == len(docs)
    assert all(path.exists() for path in released)


def test_shards_of_format_1_are_not_taken_for_others(released):
    # The second was prompted with its whole document.
    for docs, seed in ((FIRST, 3), (UNSPACED, 2)):
        with pytest.raises(ZeroDivisionError):
            emulate(docs, seed=seed, **SMALL)


def test_damage_is_named_without_a_checksum(released):
    path = emulate(FIRST, seed=1, **SMALL).shards[1]
    data = path.read_bytes()
    for start in range(0, len(data) - 64, 256):
        path.write_bytes(data[:start] + bytes(64) + data[start + 64 :])
        with pytest.raises(InputError, match=re.escape(f"{path} is damaged")):
            emulate(FIRST, seed=1, **SMALL)


def test_text_and_losses_of_format_2_are_found(cache, monkeypatch):
    shutil.copytree(Path(__file__).parent / "formats/cache-2", cache)  # filled by a release
    found = [stored.about(stored.read(path))["settings"] for path in cache.rglob("*.parquet")]
    revisions = {settings["model"]: settings["revision"] for settings in found}
    monkeypatch.setattr(_pretrained, "revision", lambda name, **_: revisions[name])
    monkeypatch.setattr(_pretrained, "chat_template", lambda name, _: "{{ x }}" * ("Smol" in name))
    monkeypatch.delattr(_pretrained, "load")
    assert [text[:16] for text in emulate(FIRST, **SMALL)] == [doc[:16] for doc in FIRST]
    chat = {"model": "HuggingFaceTB/SmolLM2-135M-Instruct", "instruction": "Go on: {opening}"}
    assert next(iter(emulate(FIRST[:2], **chat, **SMALL))).startswith("I followed the instructions")
    assert loss(FIRST, precision="float32").per_token == pytest.approx(4.6915147)
    # Had the model been one that reasons, its stored replies would hold the reasoning.
    monkeypatch.setattr(_pretrained, "chat_template", lambda *_: "</think>")
    monkeypatch.setattr(_shards, "make", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        emulate(FIRST[:2], **chat, **SMALL)
