"""How much longer training and generation take beside a second copy than alone.

Each copy is a process with no thread setting, which imports torch and numba before tokenlaws.
Copies load and warm up first, start together, and work for a fixed time. Fair sharing of every
core gives a ratio of 2.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import count

SECONDS = 8


def training_work() -> Callable[[], int]:
    """Steps of the paper's GPT-2 at 10,000 merges, as ``training.train`` takes them."""
    import torch

    from tokenlaws.models import _device, training
    from tokenlaws.models._cpu import threads
    from tokenlaws.models.training._step import Stepper

    stepper = Stepper(training.build(10_115), 8, _device.precision(), seed=0)
    windows, numbers = torch.randint(10_115, (8, 129)), count()

    @threads.using()
    def work() -> int:
        for _ in range(4):
            stepper.step(windows, 1e-3, next(numbers))
        return 4 * windows[:, 1:].numel()

    return work


def generation_work() -> Callable[[], int]:
    """Batches of 32 short documents from GPT-Neo 125M."""
    import numpy as np

    from tokenlaws.models import _device, _pretrained
    from tokenlaws.models._decoding import Decoding
    from tokenlaws.models.local.engine import Engine, Row

    name, draws = "EleutherAI/gpt-neo-125m", np.random.default_rng(0)
    engine = Engine(_pretrained.load(name, _pretrained.revision(name))[0], _device.precision())

    def work() -> int:
        rows = [Row([464], 24, draws.random(24, "f4")) for _ in range(32)]
        engine.run(rows, Decoding(), len(rows))
        return sum(len(row.tokens) - 1 for row in rows)

    return work


JOBS = {"training": training_work, "generation": generation_work}


def serve(job: str) -> None:
    """Be one copy: at each line of input, work and print the tokens a second."""
    import numba  # noqa: F401
    import torch  # noqa: F401

    work = JOBS[job]()
    print(work(), flush=True)
    for _ in sys.stdin:
        start, tokens = time.perf_counter(), 0
        while time.perf_counter() - start < SECONDS:
            tokens += work()
        print(tokens / (time.perf_counter() - start), flush=True)


def rates(job: str) -> Iterator[float]:
    """Tokens a second of one copy alone, and then of the slower of two."""
    settings = ("OMP_", "GOMP_", "KMP_", "MKL_", "NUMBA_NUM")
    plain = {name: value for name, value in os.environ.items() if not name.startswith(settings)}
    how = {"env": plain, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        command = [sys.executable, __file__, "--copy", job]
        copies = [stack.enter_context(subprocess.Popen(command, **how)) for _ in range(2)]
        for copy in copies:
            copy.stdout.readline()
        for working in (copies[:1], copies):
            for copy in working:
                print(file=copy.stdin, flush=True)
            yield min(float(copy.stdout.readline()) for copy in working)


if sys.argv[1:2] == ["--copy"]:
    serve(sys.argv[2])
else:
    ratios = []
    for job in JOBS:
        alone, shared = rates(job)
        ratios.append(alone / shared)
        print(f"{job}: {alone:,.0f} tokens/s alone, {shared:,.0f} beside a copy ({ratios[-1]:.2f})")
    print(f"the larger slowdown, of at most 3: ratio={max(ratios):.2f}")
