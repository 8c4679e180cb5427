"""What the window's screens share: touch, the pad, widgets and the theme.

May import: the rest of the core.
"""
