"""From a photo, scan or screenshot to strokes, and so to lines.

May import: the core, `read` and the calculator's results.
"""
