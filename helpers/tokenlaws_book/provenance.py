"""What a record says of the run that made it: versions, commit, hardware and time."""

import json
import platform
import re
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

from tokenlaws.support import machine
from tokenlaws_book import paths

_LIBRARIES = ("tokenlaws", "numpy", "scipy", "pandas", "numba", "tokenizers")


def _commit() -> str | None:
    """That of a checkout, marked if its code has been edited; or that which pip installed."""
    if (paths.sources() / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            git = ["git", "-C", str(paths.sources())]
            head = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
            edited = subprocess.check_output([*git, "status", "--porcelain", "helpers/*.py"])
            return head + "+edited" * bool(edited)
    origin = json.loads(distribution("tokenlaws").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id")


def _hardware() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    hardware = f"{named[1] if named else platform.machine()}, {machine.cores()} cores"
    if (torch := sys.modules.get("torch")) and torch.cuda.is_available():
        hardware += f", {torch.cuda.get_device_name()}"
    return hardware


def start() -> tuple[float, str | None]:
    """The time and the commit as a run begins. The checkout may move on before it ends."""
    return time.monotonic(), _commit()


def since(began: tuple[float, str | None]) -> dict[str, Any]:
    """The entries of ``about`` for a run that ends now."""
    libraries = _LIBRARIES + (("torch", "transformers") if "torch" in sys.modules else ())
    return {
        "versions": {"python": platform.python_version()} | {n: version(n) for n in libraries},
        "commit": began[1],
        "hardware": _hardware(),
        "seconds": round(time.monotonic() - began[0], 1),
        "date": datetime.now(UTC).date().isoformat(),
    }
