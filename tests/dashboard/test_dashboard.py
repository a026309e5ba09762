"""Each page's main task in headless Chromium, served by the real command."""

import re
import shutil
import socket
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlencode

import pandas as pd
import psutil
import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from mirlink.core.schema import MIRNA_DISEASE
from mirlink.dashboard.page import SHOWN_ROWS
from mirlink.graph import browsing
from mirlink.ingest import loading
from mirlink.runs import explanation, predictions, train_and_publish

from support import cohorts
from support.workspaces import Command, add_edges, published

HOSTILE = [
    "<img src=x onerror=alert(1)>",
    "=cmd()",
    "{=1+1}",
    "'}) DETACH DELETE n //",
    "$\\x$ [a](b)",
]
PATIENCE = 120_000
DISEASE = "example-disease-3"

expect.set_options(timeout=PATIENCE)


@contextmanager
def serving(cli, **environment):
    with cli.running("serve", "--port", "0", **environment) as server:
        yield next(match[0] for line in server.stderr if (match := re.search(r"http://\S+", line)))


@pytest.fixture(scope="module")
def runs(example_workspace, tmp_path_factory):
    rows = [("example-mirna-1", name) for name in HOSTILE] + [("example-mirna-2", HOSTILE[-1])]
    text = pd.DataFrame(rows, columns=["mirna", "disease"]).to_csv(index=False)
    add_edges(example_workspace, tmp_path_factory.mktemp("hostile") / "hostile.csv", text)
    models = ("popularity", "couplemda:epochs=3")
    return [
        train_and_publish.train(example_workspace, train_and_publish.TrainOptions(model=m)).run
        for m in models
    ]


@pytest.fixture(scope="module")
def site(runs, cli):
    with serving(cli) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("google-chrome")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, site):
    """Fails on a console error, a dialog, or a request that leaves this machine."""
    page, faults = browser.new_page(base_url=site), []
    local = ("http://127.0.0.1:", "data:", "blob:")
    page.set_default_timeout(PATIENCE)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog))
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


read_excel = partial(pd.read_excel, engine="openpyxl")


def cell(page, table, row=0, column=0):
    return page.locator(f'#{table} [row-index="{row}"] [col-id="c{column}"]')


def download(page, link):
    with page.expect_download() as started:
        link.click()
    return started.value.path()


def saved(page, part, ending):
    return download(page, page.locator(f"#{part}").get_by_role("link", name=ending, exact=True))


def upload(page, name, path):
    with page.expect_file_chooser() as chooser:
        page.locator(f'[data-upload="{name}"]').click()
    chooser.value.set_files(path)
    expect(page.locator(f'[data-upload="{name}"]')).to_have_text(path.name)


def drawn(page, *figures):
    for figure in figures:
        page.wait_for_function(f"document.querySelector('#{figure} img')?.naturalWidth > 0")


def network(page, expression):
    cy = "[...document.querySelectorAll('#network div')].find(e => e._cyreg)?._cyreg.cy"
    page.wait_for_function(f"{cy}?.edges().length > 1")
    return page.evaluate(f"{cy}.{expression}")


def test_from_a_misspelt_search_to_a_pair_by_keyboard(page, example_workspace):
    page.goto("/")
    expect(page.get_by_role("columnheader", name="popularity").first).to_be_visible()
    expect(page.get_by_text("EXAMPLE DATA")).to_be_visible()
    drawn(page, "schema")
    page.keyboard.press("/")
    page.keyboard.type("Exampel-Disease-3")
    expect(page.locator("#found > div")).to_have_attribute("title", "Exampel-Disease-3")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(DISEASE)

    best = predictions.predict(example_workspace, "disease", DISEASE)["mirna"][0]
    expect(cell(page, "candidates")).to_have_text(best)
    cell(page, "candidates").press("Enter")
    expect(page.locator("h1")).to_have_text(f"{best} and {DISEASE}")
    assert network(page, "nodes('.end').map(n => n.data('label'))") == [best, DISEASE]
    page.go_back()
    cell(page, "known").get_by_role("link").click()
    expect(page.get_by_role("heading", name="A known link")).to_be_visible()
    page.reload()
    expect(cell(page, "evidence")).to_have_text("example")


def test_a_shortlist_exports_with_its_methods(page, example_workspace, runs):
    specific = predictions.predict(example_workspace, "disease", DISEASE, 3, specific=True)["mirna"]
    page.goto(f"/node?id={DISEASE}")
    page.get_by_role("link", name="Most specific").click()
    expect(page.get_by_role("columnheader", name="Lift")).to_be_visible()
    for row in (0, 2):
        page.locator(f'#candidates [row-index="{row}"]').get_by_role("checkbox").check()
    sheets = read_excel(download(page, page.get_by_text("Export the 2 ticked")), None)
    assert sheets["Shortlist"]["mirna"].tolist() == [specific[0], specific[2]]
    for named in (runs[1], "generated example data", "CoupleMDA"):
        assert named in sheets["Methods"]["methods"][0]


def test_a_pairs_paths_narrow_and_export_whole(page, example_workspace):
    mirna = browsing.known_links(example_workspace, "disease", [DISEASE], [MIRNA_DISEASE])["id"][0]
    everything = explanation.explain(example_workspace, mirna, DISEASE, 10_000).paths
    page.goto(f"/pair?a={mirna}&b={DISEASE}")
    expect(
        page.get_by_text(re.compile(rf"of {len(everything)} paths.* are left out"))
    ).to_be_visible()
    assert pd.read_csv(saved(page, "paths", "CSV"))["path"].tolist() == everything["path"].tolist()
    assert mirna in download(page, page.get_by_role("link", name="SVG")).read_text()

    via = network(page, "nodes().not('.end')[0].emit('tap').data('label')")
    through = everything[[via in nodes for nodes in everything["nodes"]]]
    expect(page.get_by_text(f"of {len(through)} paths")).to_be_visible()
    page.get_by_role("link", name="Clear").click()
    expect(page.get_by_text(f"of {len(everything)} paths")).to_be_visible()
    metapath = everything["metapath"][0]
    page.get_by_label("Metapath").first.select_option(metapath)
    expect(
        page.get_by_text(f"of {(everything['metapath'] == metapath).sum()} paths")
    ).to_be_visible()

    page.locator("#paths summary").click()
    page.locator("#paths").get_by_role("link", name="Run it in the console").click()
    expect(cell(page, "result")).to_have_text(str((everything["metapath"] == metapath).sum()))


def test_a_list_pasted_and_uploaded(page, example_workspace, tmp_path):
    names = ["EXAMPLE-MIRNA-1", "example-mirna-2", "example-mirna-1", "exampel-mirna-7x"]
    page.goto("/list")
    page.get_by_role("button", name="Look them up").click()
    expect(page.get_by_text("The list holds no names")).to_be_visible()
    page.locator("textarea").fill("\n".join(names))
    page.get_by_role("button", name="Look them up").click()
    expect(cell(page, "names", 0, 4)).to_contain_text("did you mean example-mirna-7")
    statuses = pd.read_csv(saved(page, "names", "CSV")).set_index("input")["status"]
    assert statuses[names].tolist() == ["found", "found", "repeated", "unknown"]
    assert pd.read_csv(saved(page, "predicted", "CSV"))["node"].value_counts().tolist() == [5, 5]
    page.get_by_role("link", name="Which diseases does it point to?").click()
    expect(page.get_by_text("The list has 2 miRNAs")).to_be_visible()

    diseases = [f"example-disease-{n}" for n in range(120)]
    pd.DataFrame({"Disease": diseases, "n": 1}).to_excel(tmp_path / "mine.xlsx", index=False)
    page.goto("/list?type=disease")
    upload(page, "names", tmp_path / "mine.xlsx")
    known = browsing.known_links(example_workspace, "disease", diseases, [MIRNA_DISEASE])
    assert len(read_excel(saved(page, "known", "Excel"))) == len(known)
    page.get_by_label("For each").select_option("100")
    expect(page.get_by_text(f"The first {SHOWN_ROWS:,} of 12,000 rows")).to_be_visible()
    assert len(pd.read_csv(saved(page, "predicted", "CSV"))) == 12_000
    page.locator("textarea").fill("x;" * 5001)
    page.get_by_role("button", name="Look them up").click()
    expect(page.get_by_text("at most 5,000 names")).to_be_visible()


def test_models_side_by_side_and_what_changed(page, example_workspace, runs):
    page.goto("/models")
    drawn(page, "curves", "training", "attention", "embedding")
    assert "mirna-mrna-disease" in saved(page, "attention", "SVG").read_text()
    assert saved(page, "embedding", "PNG").read_bytes().startswith(b"\x89PNG")
    page.get_by_role("link", name="What changed").click()
    expect(page.get_by_text(f"From {runs[0]} to {runs[1]}")).to_be_visible()
    expect(cell(page, "changes")).to_have_text("entered")
    for run in runs:
        page.goto(f"/models?a={run}")
        page.get_by_role("button", name=f"Publish {run}").click()
        expect(page.get_by_text("The run was published")).to_be_visible()
        assert published(example_workspace) == run


def test_the_console(page):
    page.goto("/cypher")
    page.get_by_role("link", name="Which run is live").click()
    expect(cell(page, "result")).to_have_text("mirna-disease")
    page.get_by_label("Query").fill("MATCH (n) DETACH DELETE n")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Only queries that read the graph")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Query")).to_have_value(re.compile("MirlinkRun"))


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


def test_names_stay_text_in_pages_figures_and_files(page):
    page.goto("/node?id=mirna:example-mirna-1")
    names = pd.read_csv(saved(page, "known", "CSV"))["name"]
    assert {"'=cmd()", HOSTILE[0]} < {*names}
    assert set(HOSTILE) < {*read_excel(saved(page, "known", "Excel"))["name"]}
    expect(page.locator("#known").get_by_role("link", name=HOSTILE[0])).to_be_visible()
    for name in HOSTILE:
        page.goto("/node?" + urlencode({"id": f"disease:{name}"}))
        expect(page.locator("h1")).to_have_text(name)
        cell(page, "candidates").get_by_role("link").click()
        expect(page.locator("h1")).to_contain_text(f" and {name}")
        assert page.locator("main img").count() == 0
    page.goto("/pair?" + urlencode({"a": "example-mirna-2", "b": f"disease:{HOSTILE[0]}"}))
    assert HOSTILE[-1] in download(page, page.get_by_role("link", name="SVG")).read_text()


@pytest.mark.parametrize("path", ["/", f"/node?id={DISEASE}", "/models", "/data", "/studies"])
def test_a_page_fits_a_tablet(page, path):
    page.set_viewport_size({"width": 768, "height": 1024})
    page.goto(path)
    expect(page.locator("h1")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 768


def test_an_unknown_name_gets_suggestions(page):
    page.goto("/node?id=exampel-disease-3")
    page.get_by_role("link", name=DISEASE, exact=True).click()
    expect(page.locator("h1")).to_have_text(DISEASE)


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


def test_what_to_do_with_no_graph_no_run_or_no_database(page, tmp_path):
    cli = Command(tmp_path / "home")
    (tmp_path / "edges.csv").write_text("mirna,disease\nm1,d1\n")
    try:
        with serving(cli) as address:
            page.goto(address)
            expect(page.get_by_text("mirlink load human")).to_be_visible()
            cli.rows(
                "load", tmp_path / "edges.csv", "--relation", "mirna-disease", "--as-published"
            )
            for path in ("/", "/models", "/node?id=d1", "/pair?a=m1&b=d1"):
                page.goto(address + path)
                expect(
                    page.get_by_text(re.compile("No run is published|A known link"))
                ).to_be_visible()
            psutil.Process(cli.rows("db", "status")[0]["pid"]).kill()
            page.reload()
            expect(page.get_by_text("mirlink db start")).to_be_visible()
            page.get_by_role("button", name="Try again").click()
            expect(page.locator("h1")).to_have_text("m1 and d1")
    finally:
        cli.run("db", "stop")


def test_other_hosts_and_origins_are_refused(site):
    assert requests.get(site, headers={"Host": "rebound.example"}).status_code == 400
    for path in ("/_dash-update-component", "/do/retrain", "/upload"):
        refused = requests.post(site + path, headers={"Origin": "https://other.example"})
        assert refused.status_code == 403
    embedded = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}
    assert requests.get(f"{site}/download/schema.svg", headers=embedded).status_code == 403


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
