"""The page that `exec -o` writes, with the network blocked."""

from playwright.sync_api import expect

from reduction_lab.engine.own.programs.page import program_page
from reduction_lab.engine.own.programs.pictures import traces
from reduction_lab.tests.own.programs.test_device import DATA, Host, half_copied


def test_a_findings_launch_is_open_and_any_other_opens_in_the_player(page, tmp_path):
    host = Host(tmp_path, pictured={0})
    host.launch("tile", host.array(DATA), host.empty(1))
    host.launch("total", half_copied(host), total := host.zeros(), line=110)
    host.read(total)
    (tmp_path / "p.html").write_text(program_page(host.report, traces(host.journal)), encoding="utf-8")
    page.context.set_offline(True)
    page.goto((tmp_path / "p.html").as_uri())
    expect(page.locator(".rl-finding").first).to_contain_text("Line 131 copied 128 of the 256 bytes")
    sound, faulty = (page.locator(f"#launch-{number} .rl-player") for number in (0, 1))
    expect(faulty.locator(".rl-plot svg").first).to_be_visible()
    expect(sound).to_be_hidden()
    page.get_by_text("launch 0, tile").click()
    expect(sound).to_have_attribute("data-step", "0")
    sound.get_by_role("button", name="Next step").click()
    expect(sound).to_have_attribute("data-step", "1")
    expect(sound.locator(".rl-plot svg").first).to_be_visible()
