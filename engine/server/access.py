"""Who may run their own code through the app: this machine alone, unless whoever started it said more."""

import ipaddress
import os
import re
from collections.abc import Mapping

SWITCH = "REDUCTION_LAB_ALLOW_OWN_KERNELS"

_FORWARDING = re.compile(r"(.*-)?(forwarded|(real|client|connecting)-ip)(-.*)?|via")


def own_kernels_allowed(address: str | None, headers: Mapping[str, str]) -> bool:
    """Whether the visitor whose request has these `headers` may run their own kernels.

    `address` is what the server listens on; Streamlit takes none to mean every interface.
    """
    return os.environ.get(SWITCH) == "1" or (_is_loopback(address or "") and _is_from_here(headers))


def _is_from_here(headers: Mapping[str, str]) -> bool:
    """Whether the request comes from this machine's own browser. Others can reach a loopback address too.

    A tunnel or a rebound DNS name does so under another host name, a proxy adds a header, and another
    site's script, in the user's own browser, sends that site as its Origin.
    """
    sent = {name.lower(): value.lower() for name, value in headers.items()}
    host = sent.get("host") or "localhost"
    return (
        _is_loopback(re.sub(r":\d+$", "", host))
        and sent.get("origin") in (None, f"http://{host}", f"https://{host}")
        and not any(map(_FORWARDING.fullmatch, sent))
    )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
