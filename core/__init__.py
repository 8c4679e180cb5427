"""Collect, augment and train on handwritten math symbols, and read them in a calculator."""
