"""The pages of the studies."""

import re

import pandas as pd
from playwright.sync_api import expect

from support import cohorts
from support.browser import (
    DISEASE,
    drawn,
    saved,
    upload,
)


def test_the_studies(page, data, tmp_path):
    files = {
        "matrix": cohorts.intensities(),
        "groups": cohorts.groups(),
        "clinical": cohorts.clinical(),
    }
    for name, table in files.items():
        table.to_csv(tmp_path / f"{name}.csv", index=name == "matrix")
    page.goto("/studies")
    upload(page, "matrix", tmp_path / "matrix.csv")
    expect(page.get_by_text("not TCGA barcodes")).to_be_visible()
    upload(page, "groups", tmp_path / "groups.csv")
    drawn(page, "volcano", "heatmap")
    assert {"mirna", "log2fc", "padj"} < {*pd.read_csv(saved(page, "results", "CSV"))}

    page.get_by_role("link", name="Survival").click()
    page.get_by_role("button", name="Try it on TCGA").click()
    expect(page.locator("#results").get_by_text("0.0423").first).to_be_visible()

    page.goto("/studies/validate")
    page.get_by_label("Disease").first.fill(DISEASE)
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#results").get_by_text("not covered").first).to_be_visible()
    page.get_by_role("link", name="Hide a disease").click()
    expect(page.get_by_text("Train again without")).to_be_visible()
    page.get_by_role("button", name="Run").click()
    expect(
        page.get_by_text(re.compile("hidden miRNAs, the model puts .* popularity"))
    ).to_be_visible()
    drawn(page, "recovery")
