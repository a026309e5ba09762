"""A node's page."""

from playwright.sync_api import expect

from mirlink.runs import predictions

from support.browser import DISEASE, download, read_excel


def test_a_shortlist_exports_with_its_methods(page, example_workspace, runs):
    specific = predictions.predict(example_workspace, "disease", DISEASE, 3, specific=True).table[
        "mirna"
    ]
    page.goto(f"/node?id={DISEASE}")
    page.get_by_role("link", name="Most specific").click()
    expect(page.get_by_role("columnheader", name="Lift")).to_be_visible()
    for row in (0, 2):
        page.locator(f'#candidates [row-index="{row}"]').get_by_role("checkbox").check()
    sheets = read_excel(download(page, page.get_by_text("Export the 2 ticked")), None)
    assert sheets["Shortlist"]["mirna"].tolist() == [specific[0], specific[2]]
    for named in (runs[1], "generated example data", "CoupleMDA"):
        assert named in sheets["Methods"]["methods"][0]


def test_an_unknown_name_gets_suggestions(page):
    page.goto("/node?id=exampel-disease-3")
    page.get_by_role("link", name=DISEASE, exact=True).click()
    expect(page.locator("h1")).to_have_text(DISEASE)
