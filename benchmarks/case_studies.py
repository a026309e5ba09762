"""The papers' case studies, as the Markdown of docs/studies.md. Needs `load human` and `train`."""

import pandas as pd

from mirlink import studying
from mirlink.loaders.datasets.outside_databases import SOURCES
from mirlink.workspace import Workspace

PAPERS = {
    "prostate cancer": (42, "CoupleMDA: 27"),
    "breast cancer": (30, "GONNMDA: 30"),
    "lung cancer": (30, "GONNMDA: 30"),
    "rectal cancer": (30, "GONNMDA: 30"),
}
"""The length of each paper's list, and how many of it the paper confirms."""


def scores(study: studying.Study) -> dict[str, str]:
    """For each source, how many it confirms of the model's list, popularity's and a random one."""
    sources = study.more["sources"].set_index("source")["mirnas"]
    cells = {title: "in the graph" if held else "not covered" for title, held in sources.items()}
    for row in study.more["summary"].to_dict("records") if "summary" in study.more else ():
        others = (row["top"] * row[share] for share in ("popularity_share", "base_rate"))
        cells[row["source"]] = "{} / {:.1f} / {:.1f}".format(row["confirmed"], *others)
    return {title: cells[title] for title in sources.index}


def markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.fillna("").to_numpy()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def main(workspace: Workspace) -> None:
    summary, lists = [], []
    for hide in (True, False):
        for disease, (top, paper) in PAPERS.items():
            options = studying.ValidateOptions(top, hide)
            study = studying.validate(workspace, disease, list(SOURCES), options)
            about = {"disease": disease, "list": f"{'hidden' if hide else 'new'}, top {top}"}
            summary.append(about | scores(study) | {"the paper": paper if hide else ""})
            names = ", ".join(study.table["mirna"].str.removeprefix("hsa-"))
            lists.append(about | {"miRNAs, the best first": names})
    print(markdown(pd.DataFrame(summary)), markdown(pd.DataFrame(lists)), sep="\n\n")


if __name__ == "__main__":
    with Workspace() as opened:
        main(opened)
