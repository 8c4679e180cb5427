"""What the network cannot judge from nearby pixels: whether a patch of marks is fit to stand beside the writing."""

from collections.abc import Sequence

import cv2
import numpy as np

from inkcalc.calc.photo.parts import Part
from inkcalc.calc.photo.planes import CELL, UNIT
from inkcalc.calc.photo.views import PhotoView
from inkcalc.strokes import Floats, Ints

_APART = (1.6, 0.3)  # in units, across and down: symbols further apart are separate patches
_LEGIBLE = 0.36  # the least clarity of the best patch; a face or a room has marks too
_CLEAR = 0.6  # of the best patch's clarity: what another needs
_PALEST = 0.42  # of the best patch's darkness. Anything paler may be showing through from the other side...
_CLEAR_IF_PALE, _LEAST_PALE_SYMBOLS = 0.9, 3  # ...so it needs more
_WRITING, _MARK = 0.5, 0.35  # the chances at which a cell that is not read is worth a remark
_LEAST_MARK = 4  # cells


def writing_among(view: PhotoView, parts: list[Part]) -> list[Part]:
    """The parts of those patches that are about as clearly symbols as the best one."""
    if not parts:
        return []
    patch = _patches(view, parts)
    clarity = np.array([part.weights @ view.weights[part.cells] / view.ink[part.cells].sum() for part in parts])
    darkness = np.array([np.median(view.cell_darkness[part.cells]) for part in parts])
    sizes = np.bincount(patch)
    patch_clarity, patch_darkness = np.bincount(patch, clarity) / sizes, np.bincount(patch, darkness) / sizes
    best = np.argmax(sizes * patch_clarity**3 * patch_darkness)
    if patch_clarity[best] < _LEGIBLE:
        return []
    is_pale = patch_darkness < _PALEST * patch_darkness[best]
    kept = patch_clarity > np.where(is_pale, _CLEAR_IF_PALE, _CLEAR) * patch_clarity[best]
    kept &= ~is_pale | (sizes >= _LEAST_PALE_SYMBOLS)
    return [part for part, number in zip(parts, patch, strict=True) if kept[number]]


def left_out(view: PhotoView, parts: list[Part], boxes: Sequence[Floats]) -> list[int]:
    """For each box, how many pieces of ink lie in it and are in none of the `parts`, be they writing or not."""
    unread = view.writing[::CELL, ::CELL] > _WRITING
    unread[tuple(view.cells[np.concatenate([part.cells for part in parts])].T)] = False
    unread |= view.marks > _MARK
    pieces, counts = np.asarray(cv2.connectedComponents(unread.view(np.uint8))[1], int), []
    for box in boxes:
        left, top, right, bottom = np.ceil(np.maximum(box, 0) / CELL).astype(int)
        counts.append(int((np.bincount(pieces[top:bottom, left:right].ravel())[1:] >= _LEAST_MARK).sum()))
    return counts


def _patches(view: PhotoView, parts: list[Part]) -> Ints:
    """(parts,): the number of the patch that each lies in, from 0."""
    reach = np.array([-1, -1, 1, 1]) * np.tile(_APART, 2) * UNIT / 2
    covered = np.zeros(view.marks.shape, np.uint8)
    for part in parts:
        left, top, right, bottom = np.maximum((part.spanned + reach) / CELL, 0).astype(int)
        covered[top : bottom + 1, left : right + 1] = 1
    firsts = view.cells[[part.cells[0] for part in parts]]
    return np.asarray(cv2.connectedComponents(covered)[1][tuple(firsts.T)] - 1)
