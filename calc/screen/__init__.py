"""The Calculate screen. It draws the notebook, and passes input on to it.

May import: the core and the rest of `calc`.
"""
