"""From strokes to lines of symbols: lines, group, name, lay out, rank.

May import: the core, `syntax` and the calculator's results.
"""
