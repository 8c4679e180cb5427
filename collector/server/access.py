"""Who may ask the server, and how often."""

import secrets
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from ipaddress import IPv6Address, ip_address
from pathlib import Path

from inkcalc.disk.files import write_whole

_MOST_BUCKETS = 10_000
"""Writers whose rate is remembered. Anyone can invent new ones, so the oldest are forgotten."""


@dataclass(frozen=True)
class Tokens:
    """The secret parts of the contributors' link and of the owner's."""

    writer: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    owner: str = field(default_factory=lambda: secrets.token_urlsafe(18))

    @classmethod
    def kept_in(cls, folder: Path, renew: bool = False) -> "Tokens":
        """The same tokens after a restart, so that open pages carry on."""
        file = folder / "links" / "tokens.txt"
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not renew and file.exists() and len(kept := file.read_text("latin-1").split()) == 2:
            return cls(*kept)
        made = cls()
        write_whole(file, f"{made.writer} {made.owner}".encode())
        return made

    def role_of(self, token: str) -> str | None:
        """`writer` or `owner`. The comparison takes the same time however much of a guess is right."""
        for role, known in (("writer", self.writer), ("owner", self.owner)):
            if secrets.compare_digest(token.encode(errors="replace"), known.encode()):
                return role
        return None


class RateLimit:
    """Token buckets. They are kept by writer and never by address, which a whole class may share."""

    def __init__(self, per_second: float, burst: float) -> None:
        self._per_second, self._burst = per_second, burst
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def allows(self, key: str = "") -> bool:
        now = time.monotonic()
        left, then = self._buckets.pop(key, (self._burst, now))
        left = min(left + (now - then) * self._per_second, self._burst)
        allowed = left >= 1
        self._buckets[key] = (left - 1 if allowed else left, now)
        if len(self._buckets) > _MOST_BUCKETS:
            self._buckets.popitem(last=False)
        return allowed


def is_remote(client: tuple[str, int] | None) -> bool:
    """Whether a request came over the network from another computer."""
    try:
        address = ip_address(client[0] if client else "")
    except ValueError:  # a Unix socket, or a caller in this process
        return False
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    return not address.is_loopback
