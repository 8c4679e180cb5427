"""The collector for browsers, as an ASGI app. docs/collecting.md lists its routes.

May import: the core and `collector`, but not `screens`.
"""

from inkcalc.collector.server.access import Tokens
from inkcalc.collector.server.app import make_app
from inkcalc.collector.server.intake import Intake

__all__ = ["Intake", "Tokens", "make_app"]
