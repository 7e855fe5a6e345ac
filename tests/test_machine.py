"""Cores and memory in a container or a Slurm job, on a made-up tree of control groups."""

import os
from types import SimpleNamespace

import psutil
import pytest

from tokenlaws.support import machine

GIB = 2**30


@pytest.fixture(autouse=True)
def host(tmp_path, monkeypatch):
    """64 cores, of which we may run on 32, and 100 GiB. Call it to put us in control groups."""
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(32)), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=100 * GIB))
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(rss=GIB))
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(machine, "_MOUNT", tmp_path)
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)

    def join(membership, files):
        for name, text in ({"cgroup": membership} | files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return join


def found():
    return machine.cores(), machine.free_memory() / GIB


def test_without_limits_it_is_the_host(monkeypatch):
    assert found() == (32, 100)
    monkeypatch.delattr(os, "sched_getaffinity")  # macOS and Windows
    assert found() == (64, 100)


def test_version_2_takes_the_tightest_group_above_us(host):
    stat = f"anon {GIB}\nfile {3 * GIB}\ninactive_file {GIB}\nactive_file {GIB}"
    files = {"job/cpu.max": "250000 100000", "job/step/cpu.max": "max 100000"}
    for group, limit in (("job", 8 * GIB), ("job/step", "max"), ("other", GIB)):
        files |= {f"{group}/memory.max": limit, f"{group}/memory.current": 4 * GIB}
        files[f"{group}/memory.stat"] = stat
    host("0::/job/step", files)
    assert found() == (3, 6)


@pytest.mark.parametrize(
    ("quota", "limit", "expected"), [(50_000, 4 * GIB, (1, 2)), (-1, 2**63 - 4096, (32, 100))]
)
def test_version_1_in_a_container_that_sees_its_group_as_the_top(host, quota, limit, expected):
    files = {
        "cpu/cpu.cfs_quota_us": quota,
        "cpu/cpu.cfs_period_us": 100_000,
        "memory/memory.limit_in_bytes": limit,
        "memory/memory.usage_in_bytes": 3 * GIB,
        "memory/memory.stat": f"inactive_file {GIB}\ntotal_inactive_file {GIB}",
    }
    host("5:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n1:name=systemd:/docker/a\n0::/", files)
    assert found() == expected


@pytest.mark.parametrize(
    ("grant", "expected"),
    [
        ({"CPUS_PER_TASK": 4, "CPUS_ON_NODE": 8, "MEM_PER_NODE": 8192}, (4, 7)),
        ({"CPUS_ON_NODE": 8, "MEM_PER_CPU": 512}, (8, 3)),
        ({"CPUS_ON_NODE": 48, "MEM_PER_NODE": 0}, (32, 100)),
        ({"CPUS_PER_TASK": "", "MEM_PER_NODE": 512}, (32, 0)),
    ],
)
def test_slurms_grant(monkeypatch, grant, expected):
    for name, value in grant.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    assert found() == expected
