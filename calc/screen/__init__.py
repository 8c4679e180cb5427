"""The Calculate screen and its state.

May import: the core and the rest of `calc`.
"""
