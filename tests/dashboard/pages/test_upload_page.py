"""The Data page: from an upload to a retrained model."""

import re

from playwright.sync_api import expect

from mirlink.ingest import sources
from mirlink.runs import predictions

from support.browser import (
    DISEASE,
    cell,
    upload,
)
from support.workspaces import add_edges, published


def test_upload_dry_run_load_and_retrain(page, example_workspace, runs, tmp_path):
    (tmp_path / "screen.csv").write_text(f"mirna;disease\nmy-mirna;{DISEASE}\n;{DISEASE}\n")
    page.goto("/data")
    upload(page, "file", tmp_path / "screen.csv")
    expect(page.get_by_text("Say which relation it holds")).to_be_visible()
    page.get_by_label("Relation").first.select_option("mirna-disease")
    expect(cell(page, "skipped", 0, 3)).to_have_text("miRNA: no name")
    assert "screen" not in sources.listing(example_workspace)["source"].tolist()
    page.get_by_role("button", name="Load it").click()
    expect(page.get_by_text("Loaded: 1 pairs added")).to_be_visible()

    page.get_by_role("button", name="Retrain").click()
    expect(page.get_by_role("log")).to_be_visible()
    page.get_by_role("link", name="Cypher").first.click()
    expect(page.get_by_text("Worked examples")).to_be_visible()
    page.go_back()
    expect(page.get_by_text(re.compile("UTC: published. .* above popularity"))).to_be_visible()
    assert published(example_workspace) not in runs
    assert len(predictions.predict(example_workspace, "mirna", "my-mirna").table) == 20


def test_only_the_previewed_load_runs_and_it_can_be_undone(page, example_workspace, tmp_path):
    def pairs():
        return sources.listing(example_workspace).query("source == 'kept'")["pairs"].tolist()

    add_edges(example_workspace, tmp_path / "kept.csv", "mirna,disease\nm1,d1\nm2,d2\n")
    (tmp_path / "other.csv").write_text("mirna,disease\nm3,d3\n")
    page.goto("/data?relation=mirna-disease")
    upload(page, "file", tmp_path / "other.csv")
    expect(page.get_by_role("button", name="Load it")).to_be_visible()
    page.locator("input[name=source]").fill("kept")
    page.get_by_role("button", name="Load it").click()
    expect(page.get_by_text("This would withdraw 2 reports of kept")).to_be_visible()
    expect(page.get_by_text("Nothing was loaded")).to_be_visible()
    assert pairs() == [2]

    page.get_by_role("button", name="Withdraw that and load").click()
    expect(page.get_by_text("1 pairs added and 2 removed")).to_be_visible()
    page.get_by_role("button", name="Put it back").click()
    expect(page.get_by_text("2 pairs added and 0 removed")).to_be_visible()
    assert pairs() == [3]
