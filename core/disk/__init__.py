"""Listing and reading files within limits, and writing them whole.

May import: the core's own modules.
"""
