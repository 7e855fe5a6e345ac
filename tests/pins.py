"""The versions that the project names."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def versions(lines, operator="=="):
    """Each requirement's version under one operator, by name."""
    found = [Requirement(line) for line in lines if line.strip() and not line.startswith("#")]
    return {
        canonicalize_name(one.name): Version(bound.version)
        for one in found
        for bound in one.specifier
        if bound.operator == operator
    }


COLAB, TESTED = (
    versions((ROOT / name).read_text(encoding="utf-8").splitlines())
    for name in ("tests/colab/versions.txt", "constraints.txt")
)
EXTRAS = PROJECT["optional-dependencies"]
# What the Colab cell installs.
LOWEST = versions(PROJECT["dependencies"] + EXTRAS["models"] + EXTRAS["lessons"], ">=")
