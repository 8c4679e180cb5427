"""The calculator, and the lines and answers that it gives.

May import: the core.
"""
