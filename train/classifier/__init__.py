"""The network that names a bitmap: recipes, fitting, adapting and saving.

May import: the core, `augment` and what `train` shares.
"""
