"""Generated text without a model."""

import pandas as pd

from tokenlaws.models.generation import Emulation


class Written(Emulation):
    cpu_seconds = 0.0

    def __init__(self, texts):
        super().__init__({"revision": "none", "precision": "none"}, list(texts))

    def __iter__(self):
        return iter(self.shards)

    def table(self, text=True):
        return pd.DataFrame({"prompt": "", "text": self.shards, "new_tokens": 1})


def looping(docs, *_, **__):
    """Each document's first half, twice."""
    return Written(" ".join(doc.split()[: len(doc.split()) // 2] * 2) for doc in docs)
