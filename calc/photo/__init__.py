"""From a photo, scan or screenshot to lines.

A network looks at the picture (`planes`, `views`, `search`). Its cells of ink are gathered into symbols (`frames`,
`parts`, `clutter`), which are traced (`symbols`) and given to the reader (`picture`).

May import: the core, `read` and the calculator's results.
"""
