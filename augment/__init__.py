"""Variants of samples, and synthetic handwriting and photos.

May import: the core.
"""
