"""A data set and its files: samples, manifests, shards and splits.

May import: the core's own modules, `disk` and `formats`.
"""
