"""Training the network that finds symbols in pictures, on synthetic photos alone.

May import: the core, `augment`, `calc` and the training loop.
"""
