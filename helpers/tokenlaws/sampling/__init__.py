"""What ``heaps``, ``comparison`` and ``likeness`` share. Each idea is written once.

- ``units``: which pieces of a corpus count as independent, samples of them, and equal lengths.
- ``spectra``: the growth curve averaged over all orders, in closed form.
- ``margins``: 95% margins, from random halves or from a jackknife.
"""
