"""Generated text in the cache: one corpus to a folder, damage, and what releases stored."""

import errno
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import tiny

from tokenlaws import InputError, corpora
from tokenlaws.models import _pretrained
from tokenlaws.models.generation import Decoding, emulate, loss
from tokenlaws.models.local import _shards, engine, rewrite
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
    monkeypatch.setattr(_shards, "make", lambda *args: numbers.append(args[0].index) or real(*args))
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


@pytest.fixture
def finished(monkeypatch):
    """The rows that the model finishes. Ctrl-C is pressed once there are ``finished.most``."""

    class Rows(list):
        most = None

    rows, real = Rows(), engine.Engine._advance

    def advance(*args):
        if rows.most and len(rows) >= rows.most:
            raise KeyboardInterrupt
        rows.extend(ended := real(*args))
        return ended

    monkeypatch.setattr(engine.Engine, "_advance", advance)
    return rows


@pytest.mark.parametrize("later", [12, 17, 7])
def test_ctrl_c_loses_no_finished_document(model, speeches, cache, finished, later, monkeypatch):
    how = SMALL | {"shard_size": 15, "batch_size": 2}
    finished.most = 9
    with pytest.raises(KeyboardInterrupt):
        emulate(speeches[:12], model, **how)
    kept = stored.read(next(cache.glob("generated/*/*.part")))["document"].to_pylist()
    assert len(kept) == len(finished) < 12
    finished.clear()
    finished.most = None
    resumed = emulate(speeches[:later], model, **how).table()
    assert len(finished) == len(set(range(later)) - set(kept))
    monkeypatch.setenv("TOKENLAWS_CACHE", str(cache / "unbroken"))
    assert resumed.equals(emulate(speeches[:later], model, **how).table())


def test_another_limit_writes_only_the_new_documents(model, cache, finished):
    how = SMALL | {"shard_size": 500}
    texts = [list(emulate(corpora.load("sotu", limit=n), model, **how)) for n in (6, 9, 4)]
    assert len(finished) == 9
    assert texts[0] == texts[1][:6] and texts[2] == texts[1][:4]


def test_a_changed_document_is_written_again(model, cache, finished):
    emulate(FIRST[:2], model, **SMALL)
    assert list(emulate([FIRST[0], *SECOND], model, **SMALL))[1].startswith("A dog")
    assert len(finished) == 3


def test_documents_are_stored_while_a_shard_is_written(model, cache, monkeypatch):
    sizes, write = [], stored.write
    monkeypatch.setattr(rewrite, "STORE_SECONDS", -1)
    monkeypatch.setattr(stored, "write", lambda *a: sizes.append(len(a[0])) or write(*a))
    run = emulate(FIRST, model, **SMALL | {"shard_size": 4})
    assert sizes[:4] == [1, 2, 3, 4] and list(cache.glob("generated/*/*")) == run.shards


def test_a_larger_limit_keeps_a_short_shard_of_a_release(released, monkeypatch):
    monkeypatch.setattr(_shards, "make", lambda shard, _: pytest.fail(f"has {list(shard.lines)}"))
    with pytest.raises(pytest.fail.Exception, match=r"has \[0\]"):
        emulate([*SECOND, "And one more."], **SMALL)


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
    assert len(alone.shards) == 2
    assert {path.read_bytes() for path in alone.shards} < {path.read_bytes() for path in released}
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
