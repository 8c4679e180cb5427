"""Bitmap and stroke augmentation, and synthetic handwriting."""
