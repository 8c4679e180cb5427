"""Other people's file formats, with reading beside writing.

May import: the core's own modules, `disk`, `maths` and `data`.
"""
