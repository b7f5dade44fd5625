"""A look at each edit beside its source, before any is scored: how the two align, and what is amiss.

`measuring.py` runs in workers, and its result is cached. `alignments.py` and `marks.py` decide from that.
"""
