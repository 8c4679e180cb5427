"""A data set and its files: samples, their pens and pictures, manifests, shards and splits.

May import: the core's own modules, `disk` and `formats`.
"""
