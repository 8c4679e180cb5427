"""Where the server listens."""

import socket

import ifaddr

from inkcalc.errors import InkcalcError


def listen(port: int, lan: bool) -> socket.socket:
    try:
        listener = socket.create_server(("0.0.0.0" if lan else "127.0.0.1", port), backlog=2048)
    except OSError as error:
        raise InkcalcError(f"port {port} cannot be used ({error.strerror}); choose another with --port") from error
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def own_addresses() -> list[str]:
    """This computer's IPv4 addresses that others may reach. Those from 172. come last, as they are often Docker's."""
    own = [str(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4]
    reachable = [address for address in own if not address.startswith(("127.", "169.254."))]
    return sorted(reachable, key=lambda address: address.startswith("172."))
