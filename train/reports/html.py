"""Pieces of a self-contained HTML report. Text is escaped unless it is already `Html`."""

import base64
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from inkcalc.bitmap import Pixels
from inkcalc.data.dataset import Skipped
from inkcalc.formats.pictures import png

_MOST_SKIPPED = 500


class Html(str):
    """Markup that is safe as it is."""

    __slots__ = ()


def tag(name: str, /, *content: object, **attributes: object) -> Html:
    listed = "".join(f' {key.strip("_").replace("_", "-")}="{escape(str(v))}"' for key, v in attributes.items())
    inner = "".join(part if isinstance(part, Html) else escape(str(part)) for part in content)
    return Html(f"<{name}{listed}>" + ("" if name in ("img", "meta") else f"{inner}</{name}>"))


def page(title: str, *content: object) -> str:
    style = tag("style", Html(Path(__file__).with_name("report.css").read_text("utf-8")))
    view = tag("meta", name="viewport", content="width=device-width")
    head = tag("head", tag("meta", charset="utf-8"), view, tag("title", title), style)
    text = "<!doctype html>" + tag("html", head, tag("body", tag("h1", title), *content), lang="en")
    return text.encode(errors="replace").decode()


def section(title: str, *content: object) -> Html:
    return tag("section", tag("h2", title), *content)


def figures(values: dict[str, str]) -> Html:
    return tag("div", *(tag("p", tag("b", value), name) for name, value in values.items()), class_="figures")


def table(heads: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("div", tag("table", tag("tr", *(tag("th", head) for head in heads)), *body), class_="scroll")


def picture(pixels: Pixels, name: str) -> Html:
    return tag("img", src="data:image/png;base64," + base64.b64encode(png(pixels)).decode(), alt=name, title=name)


def gallery(items: Iterable[tuple[Pixels, str, str]]) -> Html:
    """Each item is (bitmap, file, caption)."""
    cards = (
        tag("figure", picture(pixels, file), tag("figcaption", text), tag("small", file))
        for pixels, file, text in items
    )
    return tag("div", *cards, class_="gallery")


def skipped(files: Sequence[Skipped]) -> Html:
    rows = [(one.file, one.reason) for one in files[:_MOST_SKIPPED]]
    return section(f"Skipped files: {len(files):,}", table(("File", "Reason"), rows)) if files else Html()


def percent(share: float) -> str:
    return f"{100 * share:.2f}%"
