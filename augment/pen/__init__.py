"""Variants in another hand: a sample's pen path is moved, and then drawn afresh, so that no pixel is ever resampled.

The steps are compiled by Numba and run without Python's lock. Numba notices a change only in the file of the function
that it has cached, so after editing one of these files, delete this folder's `__pycache__`.

May import: the core and `augment.settings`.
"""
