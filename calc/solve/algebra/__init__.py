"""The mathematics. Every result is found by SymPy or by search, and confirmed by another route.

May import: the core and `syntax`.
"""
