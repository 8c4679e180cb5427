"""The networks that group and place strokes, and their training.

May import: the core, `augment`, `calc` and what `train` shares.
"""
