"""The dashboard in headless Chromium, served by the real command."""

import re
import shutil
import socket
from contextlib import contextmanager

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from mirlink import loading, parsing, predictions, training
from mirlink.core.graph import Identity

HOSTILE = "<img src=x onerror=alert(1)>"
DISEASE = "example-disease-3"

expect.set_options(timeout=20_000)


@contextmanager
def serving(cli, **environment):
    server = cli.start("serve", "--port", "0", **environment)
    try:
        yield next(match[0] for line in server.stderr if (match := re.search(r"http://\S+", line)))
    finally:
        server.terminate()
        server.communicate()


@pytest.fixture(scope="module")
def site(example_workspace, cli, tmp_path_factory):
    path = tmp_path_factory.mktemp("hostile") / "hostile.csv"
    path.write_text(f"mirna,disease\nexample-mirna-1,{HOSTILE}\n")
    loading.load_file(
        example_workspace, path, parsing.FileOptions("mirna-disease"), Identity.AS_PUBLISHED
    )
    training.train(example_workspace, training.TrainOptions(model="couplemda:epochs=3"))
    with serving(cli) as address:
        yield address


@pytest.fixture
def page(site):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("google-chrome")
        )
        page, faults = browser.new_page(base_url=site), []
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on(
            "request",
            lambda request: (
                request.url.startswith((site, "data:", "blob:")) or faults.append(request.url)
            ),
        )
        yield page
        browser.close()
    assert faults == []


def test_search_then_a_link_then_its_paths(page, example_workspace):
    page.goto("/")
    expect(page.get_by_text("popularity", exact=True)).to_be_visible()
    expect(page.get_by_text("EXAMPLE DATA")).to_be_visible()
    page.locator("#search").click()
    page.keyboard.type("Example-Disease-3")
    page.get_by_text(f"{DISEASE} (disease)").click()
    expect(page.locator("h1")).to_have_text(DISEASE)

    best = predictions.predict(example_workspace, "disease", DISEASE)["mirna"][0]
    top_row = page.locator('.predicted [row-index="0"] [col-id="name"]')
    expect(top_row).to_have_text(best)
    top_row.click()
    expect(page.get_by_text(f"Paths from {best} to {DISEASE}")).to_be_visible()
    page.wait_for_function("document.getElementById('paths')?._cyreg?.cy.edges().length > 1")
    assert page.evaluate(
        "document.getElementById('paths')._cyreg.cy.nodes('.end').map(n => n.data('label'))"
    ) == [best, DISEASE]

    page.locator('.known [row-index="0"] [col-id="name"]').click()
    expect(page.get_by_text("a known link")).to_be_visible()
    page.go_back()
    page.reload()
    expect(page.get_by_text(f"Paths from {best} to {DISEASE}")).to_be_visible()
    expect(page.get_by_text("EXAMPLE DATA")).to_be_visible()


def test_names_stay_text(page):
    page.goto("/?node=mirna:example-mirna-1")
    page.locator(".known").get_by_text(HOSTILE).click()
    expect(page.get_by_text(f"Paths from example-mirna-1 to {HOSTILE}")).to_be_visible()
    assert page.locator("main img").count() == 0


def test_an_unknown_name_gets_suggestions(page):
    page.goto("/?node=exampel-disease-3")
    expect(page.get_by_text(f"Did you mean {DISEASE}")).to_be_visible()


def test_other_hosts_and_origins_are_refused(site):
    assert requests.get(site, headers={"Host": "rebound.example"}).status_code == 400
    assert (
        requests.post(
            f"{site}/_dash-update-component", headers={"Origin": "https://other.example"}
        ).status_code
        == 403
    )


def test_a_password_is_asked_for(example_workspace, cli):
    assert "MIRLINK_DASHBOARD_PASSWORD" in cli.error("serve", "--host", "0.0.0.0")
    with serving(cli, MIRLINK_DASHBOARD_PASSWORD="open sesame") as address:
        codes = [
            requests.get(address, auth=auth).status_code
            for auth in (None, ("me", "wrong"), ("me", "open sesame"))
        ]
    assert codes == [401, 401, 200]


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli.error("serve", "--port", taken.getsockname()[1])
