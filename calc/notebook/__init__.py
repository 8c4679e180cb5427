"""What the Calculate screen shows, with no display: the page, its reading, its file and the earlier pages.

May import: the core, `photo`, `read`, `solve`, `syntax` and the calculator.
"""
