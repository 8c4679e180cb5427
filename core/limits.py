"""The limits on the size of input. docs/limits.md lists them for users; an option's range is with its option."""

FILE_BYTES = 1 << 30
"""One file, or one member of an archive, after unpacking."""

ARCHIVE_RATIO = 200
"""How many times its own size a packed file may unpack to, once that exceeds `ARCHIVE_FREE_BYTES`."""
ARCHIVE_FREE_BYTES = 64 << 20

PICTURE_PIXELS = 120_000_000
PAGES = 200
PAGES_PIXELS = 2_000_000_000
"""Of all the pages of a TIFF or PDF."""
INKML_BYTES = 16 << 20
INKML_NESTING = 200
STROKES = 5_000
POINTS = 1_000_000
COORDINATE = 1e12
CLOCK = 1e19
"""A point's time or pressure. Some devices count nanoseconds since 1970."""
LINE_STROKES = 400
"""Strokes that no gap separates into lines; the reader compares every pair of them."""

EXPRESSION_TOKENS = 2_000
EXPRESSION_NESTING = 60
RESULT_DIGITS = 4_000
SOLVE_SECONDS = 2.0
SOLVE_BYTES = 1 << 30

CLASSES = 5_000
NAME_LENGTH = 60
AUGMENT_COUNT = 100_000_000

SUM_SYMBOLS = 20
"""In one prompted sum."""
UPLOAD_BYTES = 512 << 10
UPLOAD_STROKES = 200
UPLOAD_POINTS = 20_000
WRITER_RATE = 20
"""Requests a second from one browser, once it has used up its burst. The burst lets a queue drain."""
WRITER_BURST = 1_000
SERVER_RATE = 2_000
WAITING_READINGS = 60
