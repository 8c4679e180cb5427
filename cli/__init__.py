"""The commands and the window.

May import: everything.
"""
