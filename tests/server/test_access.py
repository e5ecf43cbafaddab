"""Requests that reach the loopback address, but are not the user's own."""

import os
import runpy
import sys
from unittest.mock import Mock

import pytest
from streamlit import net_util
from streamlit.web.server import server_util

from reduction_lab.engine.server.access import SWITCH, own_kernels_allowed
from reduction_lab.tests.server.jobs.visitor import Visitor, serving

OWN = {"Host": "localhost:8501", "Origin": "http://localhost:8501", "User-Agent": "Firefox"}
FORWARDING = "Forwarded", "X-Forwarded-For", "x-forwarded-host", "X-Real-Ip", "Via", "CF-Connecting-IP"
ORIGINS = "https://example.org", "http://localhost:3000", "http://localhost:8501.example.org", "null", ""


@pytest.mark.parametrize(
    ("address", "allowed"),
    [
        *((address, True) for address in ("localhost", "127.0.0.1", "::1")),
        *((address, False) for address in (None, "", "0.0.0.0", "::", "192.0.2.7", "example.org")),
    ],
)
def test_only_this_machine_may_paste_unless_the_switch_is_on(address, allowed, monkeypatch):
    assert own_kernels_allowed(address, OWN) == allowed
    monkeypatch.setenv(SWITCH, "1")
    assert own_kernels_allowed(address, OWN)


@pytest.mark.parametrize("host", ["localhost:8501", "LocalHost", "127.0.0.1:9000", "[::1]:8501"])
def test_the_apps_own_page_is_allowed(host):
    assert own_kernels_allowed("127.0.0.1", OWN | {"Host": host, "Origin": f"http://{host}"})


@pytest.mark.parametrize(
    "change",
    [
        *({"Origin": origin} for origin in ORIGINS),
        *({name: "127.0.0.1"} for name in FORWARDING),
        *(
            {"Host": host, "Origin": f"http://{host}"}
            for host in ("example.org", "localhost.example.org:8501")
        ),
    ],
    ids=str,
)
def test_another_site_or_a_proxy_is_remote(change, monkeypatch):
    assert not own_kernels_allowed("127.0.0.1", OWN | change)
    monkeypatch.setenv(SWITCH, "1")
    assert own_kernels_allowed("127.0.0.1", OWN | change)


def test_the_page_is_off_for_them_though_the_users_settings_turn_cors_off(tmp_path):
    command = [sys.executable, "-m", "reduction_lab.engine.cli"]
    settings = os.environ | {"STREAMLIT_SERVER_ENABLE_CORS": "false"}
    settings["STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION"] = "false"  # or Streamlit may turn CORS on again
    with serving(command, tmp_path / "log.txt", env=settings) as (_, port):
        for headers, off in (
            ({"Origin": "http://localhost:3000"}, True),
            ({"X-Forwarded-For": "192.0.2.7"}, True),
            ({"Origin": f"http://127.0.0.1:{port}"}, False),
        ):
            with Visitor(port, headers) as visitor:
                screen = visitor.open("your_kernel")
                assert (screen.shows("This page is off"), screen.exceptions) == (off, [])


def test_another_sites_origin_makes_streamlit_fetch_nothing(request, monkeypatch):
    fetch = Mock(return_value="192.0.2.1")
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: "127.0.0.1")
    monkeypatch.setattr(net_util, "get_external_ip", fetch)
    assert not server_util.is_url_from_allowed_origins("https://example.org")
    assert fetch.call_count == 1, "Streamlit no longer asks here: see what app.py must do now."
    runpy.run_path(str(request.config.rootpath / "app.py"))
    assert not server_util.is_url_from_allowed_origins("https://example.org")
    assert fetch.call_count == 1
