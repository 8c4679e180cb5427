"""Read pen strokes and typed text with the library."""

from inkcalc import Calculator
from inkcalc.augment import starter

calculator = Calculator()

# Synthetic strokes stand in for your own: any list of strokes, each a list of (x, y).
strokes = starter.row(["lp", "3", "add", "2", "rp", "div", "2"])
for line in calculator.ink(strokes):
    print(line.text, line.verdict, [(mark.label, round(mark.confidence, 2)) for mark in line.marks])

for line in calculator.text("2x+3y=10; 5x+4y=18"):
    print(line.latex, line.verdict)
