"""The calculator: group strokes, name symbols, lay them out, evaluate."""
