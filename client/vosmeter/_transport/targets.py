"""What a server's address says about the way to it."""

import ipaddress
import re

_HOST = re.compile(r"(?:dns:(?:///)?|ipv[46]:)?(?:\[([^\]]+)\]|([^:/]+))(?::\d+)?")


def is_local(target: str) -> bool:
    """Whether a gRPC target is surely on this machine. No name is looked up."""
    if target.startswith(("unix:", "unix-abstract:")):
        return True
    if not (match := _HOST.fullmatch(target)):
        return False
    host = match[1] or match[2]
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return address.is_loopback or address.is_unspecified
