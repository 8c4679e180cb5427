"""Training, evaluation, audit and export. Only fitting a network imports TensorFlow.

May import: the core, `augment`, `calc` and `collector`.
"""
