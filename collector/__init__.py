"""Prompting and recording: the window, the phone page and paper sheets.

May import: the core.
"""
