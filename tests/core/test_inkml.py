import zipfile

import numpy as np
import pytest

from inkcalc.augment.synthesise.expressions import Expressions
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml
from inkcalc.symbols import builtin


def document(body):
    return f'<?xml version="1.0"?>\n<ink xmlns="http://www.w3.org/2003/InkML">\n{body}</ink>'


def test_the_trace_format_says_which_column_is_which():
    channels = "".join(f'<channel name="{name}"/>' for name in "TYX")
    ink = inkml.read(document(f"<traceFormat>{channels}</traceFormat><trace>9 1 2, 10 3 4</trace>").encode())
    assert ink.strokes[0].tolist() == [[2, 1], [4, 3]]


def test_differences_are_added_up():
    assert inkml.read(document("<trace>10 10, '1 '2, 1 2</trace>").encode()).strokes[0][-1].tolist() == [12, 14]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(encoding):
    content = document("<TRACE>1 2,\n\n3 4</TRACE>").replace("\n", "\r\n").encode(encoding)
    assert inkml.is_xml(content)
    assert inkml.read(content).strokes[0].tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE ink [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><ink>&b;</ink>', "entities"),
        (document("<trace>1 2, NaN 4</trace>"), "not a number"),
        (document("<a>" * 500 + "</a>" * 500), "nested"),
        (document("<trace>1 2</trace>" * 5001), "strokes"),
        ("", "empty"),
    ],
    ids=range(5),
)
def test_refusals(content, message):
    with pytest.raises(InkcalcError, match=message):
        inkml.read(content.encode())


def test_written_truth_reads_back():
    supply = Expressions([], [], builtin(), 0)
    for _ in range(40):
        ink = supply.one().ink(builtin())
        back = inkml.read(inkml.write(ink))
        assert (back.labels, back.groups, back.edges) == (ink.labels, ink.groups, ink.edges)
        assert np.allclose(np.concatenate(back.strokes), np.concatenate(ink.strokes), atol=0.01)


def test_a_time_channel_is_left_out(real):
    with zipfile.ZipFile(real / "strokes/mathwriting.zip") as archive:
        inks = [inkml.read(archive.read(name)) for name in archive.namelist() if name.endswith(".inkml")]
    assert len(inks) == 300
    assert all(ink.strokes and ink.strokes[0].shape[1] == 2 for ink in inks)
