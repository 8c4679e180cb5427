"""A page as worked problems. A line follows from the one above, defines something, or starts a new problem.

May import: the core, `syntax` and the rest of `solve`.
"""
