"""Filling the reports' templates. Every value is escaped."""

import base64
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from inkcalc.bitmap import Pixels
from inkcalc.formats import png


def rendered(template: str, **values: Any) -> str:
    """A page that needs no other file. File names that are not valid text get a replacement character."""
    return _environment().get_template(template).render(values).encode(errors="replace").decode()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": "{:.1%}".format, "number": "{:,}".format, "picture": _data_url}
    return environment


def _data_url(pixels: Pixels) -> str:
    return "data:image/png;base64," + base64.b64encode(png.write(pixels)).decode()
