"""Who may run their own code through the app: this machine alone, unless whoever started it said more."""

import ipaddress
import os
import re

SWITCH = "REDUCTION_LAB_ALLOW_OWN_KERNELS"


def own_kernels_allowed(address: str | None, host_header: str | None = None) -> bool:
    """`address` is what the server listens on; Streamlit takes none to mean every interface.

    A proxy, a tunnel or a rebound DNS name reaches a loopback address too, but under another host name.
    """
    asked_for = re.sub(r":\d+$", "", host_header or "localhost")
    return os.environ.get(SWITCH) == "1" or (_is_loopback(address or "") and _is_loopback(asked_for))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
