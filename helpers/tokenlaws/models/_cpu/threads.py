"""The threads that torch and numba share: how many work, and how they wait.

An OpenMP thread that has finished its share spins for some milliseconds, so that the next share
starts at once. On a crowded machine it spins on the core that its partner needs, and a run takes
ten times as long. Threads that sleep at once share well, but cost a lone run a quarter of its
speed, and GNU OpenMP reads that setting only when it is loaded.

It does stop spinning whenever it has more threads than the machine has cores (see GOMP_SPINCOUNT
in its manual). So while other processes want our cores, we keep an extra team of threads, asleep.
The work is divided as before, so no result changes. Other OpenMP libraries are left as they are.
"""

import ctypes
import os
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numba
import psutil
import torch

from tokenlaws.support import machine

_LOOK_SECONDS = 0.25
_SPARE = 0.35  # of a core, which others may take before we make room


def usual() -> int:
    """As many threads as torch has, within the cores that we may use. torch counts the host's."""
    return min(torch.get_num_threads(), machine.cores())


@contextmanager
def using(count: int | None = None) -> Iterator[None]:
    """Work on ``count`` threads, by default the usual number, and share the cores fairly."""
    before = torch.get_num_threads()
    count = count or usual()
    # numba goes first: when it starts its threads, it sets the number that torch uses too.
    theirs = numba.get_num_threads()
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))
    torch.set_num_threads(count)
    done = threading.Event()
    if count > 1 and sys.platform == "linux":
        threading.Thread(target=_watch, args=(count, done), daemon=True).start()
    try:
        yield
    finally:
        done.set()
        numba.set_num_threads(theirs)
        torch.set_num_threads(before)


def _watch(count: int, done: threading.Event) -> None:
    crowding = _crowding(count, done)
    for crowded in crowding:
        if crowded:
            # A team lasts as long as the thread that started it.
            keeper = threading.Thread(target=_make_room, args=(count, crowding), daemon=True)
            keeper.start()
            keeper.join()


def _crowding(count: int, done: threading.Event) -> Iterator[bool]:
    """Say at intervals, until ``done``, whether other processes leave under ``count`` cores."""
    cores = os.sched_getaffinity(0)

    def clocks() -> tuple[float, float, float]:
        times = [t for core, t in enumerate(psutil.cpu_times(percpu=True)) if core in cores]
        return time.monotonic(), time.process_time(), sum(t.idle + t.iowait for t in times)

    last = clocks()
    while not done.wait(_LOOK_SECONDS):
        now = clocks()
        seconds, ours, idle = (after - start for after, start in zip(now, last, strict=True))
        last = now
        yield (ours + idle) / seconds < count - _SPARE


def _make_room(count: int, crowding: Iterator[bool]) -> None:
    """Hold enough sleeping threads to outnumber the cores, until the crowd has gone."""
    size = max(2, len(os.sched_getaffinity(0)) - count + 2)
    mapped = Path("/proc/self/maps").read_text(errors="replace")
    for library in set(re.findall(r"/.*/libgomp[^/]*\.so[.\d]*$", mapped, re.MULTILINE)):
        nothing = ctypes.CDLL(None).free  # each thread's whole task is free(NULL)
        ctypes.CDLL(library).GOMP_parallel(nothing, None, size, 0)
    while next(crowding, False):
        pass
