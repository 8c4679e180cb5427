"""Training, evaluation, audit and export. Only the modules that fit a network import TensorFlow."""
