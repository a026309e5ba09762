"""The Data page: from an upload to a retrained model."""

import re

from playwright.sync_api import expect

from mirlink.ingest import loading
from mirlink.runs import predictions

from support.browser import (
    DISEASE,
    cell,
    upload,
)
from support.workspaces import published


def test_upload_dry_run_load_and_retrain(page, example_workspace, runs, tmp_path):
    (tmp_path / "screen.csv").write_text(f"mirna;disease\nmy-mirna;{DISEASE}\n;{DISEASE}\n")
    page.goto("/data")
    upload(page, "file", tmp_path / "screen.csv")
    expect(page.get_by_text("Say which relation it holds")).to_be_visible()
    page.get_by_label("Relation").first.select_option("mirna-disease")
    expect(cell(page, "skipped", 0, 3)).to_have_text("miRNA: no name")
    assert "screen" not in loading.sources(example_workspace)["source"].tolist()
    page.get_by_role("button", name="Load it").click()
    expect(page.get_by_text("Loaded: 1 pairs added")).to_be_visible()

    page.get_by_role("button", name="Retrain").click()
    expect(page.get_by_role("log")).to_be_visible()
    page.get_by_role("link", name="Cypher").first.click()
    expect(page.get_by_text("Worked examples")).to_be_visible()
    page.go_back()
    expect(page.get_by_text(re.compile("UTC: published. .* above popularity"))).to_be_visible()
    assert published(example_workspace) not in runs
    assert len(predictions.predict(example_workspace, "mirna", "my-mirna")) == 20
