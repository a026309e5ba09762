"""What each provider gives to `human`: the table of docs/data.md."""

from mirlink.loaders.datasets import catalogue
from mirlink.workspace import Workspace


def main(workspace: Workspace) -> None:
    contribution = catalogue.read("human", workspace.data, workspace.resolver).contribution
    print("| source | release | the pinned copy | relation | tier | pairs | papers | signs |")
    print("| --- " * 8 + "|")
    for origin, pairs in contribution.reports.items():
        if origin.source not in ("zou", "disease-tree"):
            reports = [report for found in pairs.values() for report in found]
            papers = {report.pmid for report in reports if report.pmid}
            signed = sum(bool(report.direction or report.effect) for report in reports)
            about = f"`{origin.source}`", origin.release, catalogue.version(origin)
            counts = (f"{count:,}" for count in (len(pairs), len(papers), signed))
            print("|", " | ".join([*about, origin.relation.name, origin.tier, *counts]), "|")
    print()
    for relation, edges in contribution.graph().edges.items():
        print(f"{relation}: {len(edges):,} known pairs")


if __name__ == "__main__":
    main(Workspace())
