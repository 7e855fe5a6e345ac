"""Zipf's law, Heaps' law and byte-pair encoding, for any text.

Imports run one way: text (``corpora``, ``words``), statistics (``zipf``, ``entropy``, ``heaps``,
``dependence``, ``ngrams``, ``comparison``), tokens (``bpe``, ``tokenisers``), ``models`` (the only
part that needs torch), ``figures``, ``report`` and the commands.
"""

from importlib.metadata import version

from tokenlaws.support.errors import InputError

__all__ = ["InputError"]
__version__ = version("tokenlaws")
