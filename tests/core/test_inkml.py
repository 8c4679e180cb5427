import zipfile

import numpy as np
import pytest

from inkcalc.augment.synthesise.expressions import FormulaSupply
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
    supply = FormulaSupply([], [], builtin(), 0)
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


def strokes_of(body):
    return [stroke.tolist() for stroke in inkml.read(document(body).encode()).strokes]


def test_a_context_inherits_its_format_and_resolution():
    resolutions = (("X", 100, "1/cm"), ("Y", 508, "1/in"))
    properties = "".join(
        f'<channelProperty channel="{c}" name="resolution" value="{v}" units="{u}"/>' for c, v, u in resolutions
    )
    plain = '<context xml:id="plain"><traceFormat><channel name="X"/><channel name="Y"/></traceFormat></context>'
    source = '<traceFormat><channel name="Y"/><channel name="X"/></traceFormat>'
    source += f"<channelProperties>{properties}</channelProperties>"
    contexts = (
        f'{plain}<context xml:id="a"><inkSource>{source}</inkSource></context><context xml:id="b" contextRef="#a"/>'
    )
    body = f"<definitions>{contexts}</definitions>"
    body += '<traceGroup contextRef="#b"><trace>8 1</trace></traceGroup><trace>8 1</trace>'
    assert strokes_of(body) == [[[1, 4]], [[8, 1]]]


def test_defined_traces_are_ink_only_where_a_view_shows_them():
    defined = '<definitions><trace xml:id="t">1 1, 2 2, 3 3, 4 4</trace><trace>9 9</trace></definitions>'
    assert strokes_of(defined + "<trace>0 0</trace>") == [[[0, 0]]]
    assert strokes_of(defined + '<traceView traceDataRef="#t" from="2" to="3"/>') == [[[2, 2], [3, 3]]]


def test_views_cut_a_trace_between_symbols():
    group = '<traceGroup><annotation type="truth">{}</annotation><traceView traceDataRef="#g" {}/></traceGroup>'
    traces = '<traceGroup xml:id="g"><trace>1 1, 2 2, 3 3</trace><trace>4 4</trace></traceGroup>'
    ink = inkml.read(document(traces + group.format("a", 'to="1:2"') + group.format("b", 'from="1:3"')).encode())
    assert ([len(stroke) for stroke in ink.strokes], ink.groups, ink.labels) == ([2, 1, 1], [[0], [1, 2]], ["a", "b"])


def test_views_that_refer_to_each_other():
    with pytest.raises(InkcalcError, match="without end"):
        strokes_of('<traceView xml:id="a" traceDataRef="#b"/><traceView xml:id="b" traceDataRef="#a"/>')


def test_time_and_pressure_are_brought_to_our_units():
    channels = '<channel name="X"/><channel name="Y"/><channel name="F" max="1024"/><channel name="T" units="s"/>'
    pen = inkml.read(
        document(f"<traceFormat>{channels}</traceFormat><trace>0 0 256 7, 1 1 512 7.5</trace>").encode()
    ).pen
    assert (pen.times[0].tolist(), pen.pressures[0].tolist()) == ([0, 500], [0.25, 0.5])
