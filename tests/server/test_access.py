"""Requests that reach the loopback address, but are not the user's own."""

import runpy
from unittest.mock import Mock

import pytest
from streamlit import net_util
from streamlit.web.server import server_util

from reduction_lab.engine.server.access import SWITCH, own_kernels_allowed

OWN = {"Host": "localhost:8501", "Origin": "http://localhost:8501", "User-Agent": "Firefox"}
FORWARDING = "Forwarded", "X-Forwarded-For", "x-forwarded-host", "X-Real-Ip", "Via", "CF-Connecting-IP"
ORIGINS = "https://example.org", "http://localhost:3000", "http://localhost:8501.example.org", "null", ""


@pytest.mark.parametrize("host", ["localhost:8501", "LocalHost", "127.0.0.1:9000", "[::1]:8501"])
def test_the_apps_own_page_is_allowed(host):
    assert own_kernels_allowed("127.0.0.1", OWN | {"Host": host, "Origin": f"http://{host}"})


@pytest.mark.parametrize(
    "change",
    [
        *({"Origin": origin} for origin in ORIGINS),
        *({name: "127.0.0.1"} for name in FORWARDING),
        {"Host": "example.org:8501", "Origin": "http://example.org:8501"},
    ],
    ids=str,
)
def test_another_site_or_a_proxy_is_remote(change, monkeypatch):
    assert not own_kernels_allowed("127.0.0.1", OWN | change)
    monkeypatch.setenv(SWITCH, "1")
    assert own_kernels_allowed("127.0.0.1", OWN | change)


def test_another_sites_origin_makes_streamlit_fetch_nothing(request, monkeypatch):
    fetch = Mock(return_value="192.0.2.1")
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: "127.0.0.1")
    monkeypatch.setattr(net_util, "get_external_ip", fetch)
    assert not server_util.is_url_from_allowed_origins("https://example.org")
    assert fetch.call_count == 1, "Streamlit no longer asks here: see what app.py must do now."
    runpy.run_path(str(request.config.rootpath / "app.py"))
    assert not server_util.is_url_from_allowed_origins("https://example.org")
    assert fetch.call_count == 1
