"""Thin commands, and the window that holds the screens."""
