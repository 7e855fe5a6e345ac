"""Generation by a model on this machine, or on the workers of a cluster."""

from tokenlaws.support import extras

with extras.explained():
    import torch  # noqa: F401
    import transformers  # noqa: F401
