"""Self-contained HTML reports.

May import: the core and `train.scoring`.
"""
