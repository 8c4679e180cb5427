"""From syntax trees to answers, in a process of its own.

May import: the core, `syntax` and the calculator's results.
"""
