"""Building the backbone that ships: `python -m inkcalc.train.backbone DATA OUT`; see docs/training.md.

May import: the core, `augment`, and `train` with its `classifier`.
"""
