"""Threads make room for other processes. benchmarks/sharing.py measures what that is worth."""

import itertools
import queue
import sys
import threading
import time
from types import SimpleNamespace

import numba
import psutil
import pytest
import torch

from tokenlaws.models._cpu import threads

linux = pytest.mark.skipif(sys.platform != "linux", reason="only GNU OpenMP is handled")


def test_the_numbers_of_threads_are_restored():
    before = (torch.get_num_threads(), numba.get_num_threads())
    with pytest.raises(ZeroDivisionError), threads.using(3):
        assert torch.get_num_threads() == 3
        raise ZeroDivisionError
    assert (torch.get_num_threads(), numba.get_num_threads()) == before


def test_the_usual_number_keeps_within_the_cores_that_we_may_use(monkeypatch):
    monkeypatch.setattr(threads.machine, "cores", lambda: 2)
    with threads.using(3), threads.using():
        assert torch.get_num_threads() == 2


@linux
@pytest.mark.parametrize(
    ("ours", "idle", "crowded"), [(2, 0, False), (1.1, 0.8, False), (1, 0, True), (1, 0.4, True)]
)
def test_a_crowd_is_other_processes_on_our_own_cores(monkeypatch, ours, idle, crowded):
    wall, used, rested = (itertools.count(0, step).__next__ for step in (1, ours, idle))
    monkeypatch.setattr(threads, "time", SimpleNamespace(monotonic=wall, process_time=used))
    monkeypatch.setattr(threads.os, "sched_getaffinity", lambda _: {0, 1})

    def cores(percpu):  # the third is idle, but not ours
        total = rested()
        return [SimpleNamespace(idle=x, iowait=0) for x in (total, 0, 9 * total)]

    monkeypatch.setattr(psutil, "cpu_times", cores)
    assert next(threads._crowding(2, SimpleNamespace(wait=lambda _: False))) is crowded


@linux
def test_the_sleeping_team_lasts_as_long_as_the_crowd(monkeypatch):
    def unnamed():
        named = {thread.native_id for thread in threading.enumerate()}
        return {thread.id for thread in psutil.Process().threads()} - named

    def eventually(condition):
        deadline = time.monotonic() + 240
        while not (found := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return found

    reports = queue.Queue()
    monkeypatch.setattr(threads, "_crowding", lambda *_: iter(reports.get, None))
    with threads.using(2):
        for last in (False, None):  # the crowd leaves, and then the work ends
            before = unnamed()
            reports.put(True)
            team = eventually(lambda before=before: unnamed() - before)
            reports.put(last)
            eventually(lambda team=team: not team & unnamed())
