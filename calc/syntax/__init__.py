"""From typed text or read tokens to a syntax tree.

May import: the core.
"""
