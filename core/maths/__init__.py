"""The layout tree of an expression, and its text, LaTeX and MathML.

May import: the core's own modules.
"""
