"""Run notebooks through papermill, many at once if need be."""

import os
import tempfile
from typing import Any

import papermill
from traitlets.config import Config

__all__ = ["execute"]


def execute(
    notebook: Any, out: str | os.PathLike[str], parameters: dict[str, Any], **options: Any
) -> None:
    """``papermill.execute_notebook``, safe to call from processes that start together.

    Jupyter picks free ports and binds them later, so two kernels can pick the same one. This kernel
    talks through socket files in a folder of its own. Windows has none, and keeps its ports.

    Args:
        notebook: Its path, or the notebook itself.
        out: Where the executed notebook goes.
        parameters: Its parameters.
        **options: More arguments for papermill, such as ``cwd``.
    """
    # By default torch's threads spin while they wait, which makes two runs on one machine crawl.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    with tempfile.TemporaryDirectory() as folder:
        sockets = {"transport": "ipc", "ip": os.path.join(folder, "kernel")}
        how = {
            "config": Config(KernelManager=sockets if os.name == "posix" else {}),
            # Jupyter interrupts a kernel as it shuts it down, and the kernel logs an error.
            "extra_arguments": ["--IPKernelApp.log_level=CRITICAL"],
            "progress_bar": False,
            "request_save_on_cell_execute": False,
            "start_timeout": 600,
        }
        papermill.execute_notebook(notebook, os.fspath(out), parameters, **(how | options))
