"""The cores and the memory that this process may use.

In a container or a Slurm job, ``os.cpu_count`` and ``psutil`` describe the host. The limits are in
the process's control group and in each group above it. Where Slurm does not enforce its grant by a
control group, only the job's environment has it.
"""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_MEMBERSHIP, _MOUNT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For versions 2 and 1: the limit, the usage, and the lines of memory.stat that count cached files.
_MEMORY = (
    ("memory.max", "memory.current", r"(?m)^(?:in)?active_file (\d+)"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", r"(?m)^total_(?:in)?active_file (\d+)"),
)
_QUOTA = (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us"))


def cores() -> int:
    """The least of the cores that we may run on, a CPU quota rounded up, and Slurm's grant."""
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    limits = [len(allowed) or os.cpu_count() or 1]
    for group in _groups("cpu"):
        for names in _QUOTA:
            with suppress(OSError, ValueError):  # another version's files, or "max"
                quota, period = (int(x) for n in names for x in (group / n).read_text().split())
                limits.append(math.ceil(quota / period))  # -1 stands for no quota
    limits.append(_slurm("CPUS_PER_TASK") or _slurm("CPUS_ON_NODE"))
    return min(limit for limit in limits if limit > 0)


def free_memory() -> int:
    """The bytes that this process can still take. Cached files count as free, since they yield."""
    free = [psutil.virtual_memory().available]
    for group in _groups("memory"):
        for *names, cached in _MEMORY:
            with suppress(OSError, ValueError):  # another version's files, or "max"
                limit, used = (int((group / name).read_text()) for name in names)
                files = re.findall(cached, (group / "memory.stat").read_text())
                free.append(limit - used + sum(map(int, files)))
    if megabytes := _slurm("MEM_PER_NODE") or _slurm("MEM_PER_CPU") * _slurm("CPUS_ON_NODE"):
        free.append(megabytes * 2**20 - psutil.Process().memory_info().rss)
    return max(0, min(free))


def _groups(controller: str) -> Iterator[Path]:
    """The folders of our control group and of those above it. A container may see only the top."""
    with suppress(OSError):  # not Linux
        for line in _MEMBERSHIP.read_text(errors="replace").splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                top, own = _MOUNT / (controllers and controller), PurePosixPath(path.lstrip("/"))
                yield from (top / group for group in (own, *own.parents))


def _slurm(name: str) -> int:
    """A number from Slurm's environment. 0 stands for no limit, as it does in ``--mem=0``."""
    value = os.environ.get(f"SLURM_{name}", "")
    return int(value) if value.isdecimal() else 0
