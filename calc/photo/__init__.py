"""From a photo, scan or screenshot to strokes, and so to lines.

The thresholds here were set on the 67 photos that the tests read.

May import: the core, `read` and the calculator's results.
"""
