"""How many of the names and reports of each source in `human` reach a vocabulary's term."""

import pandas as pd

from mirlink.core.names.resolver import GENE_TYPES
from mirlink.loaders.datasets import catalogue
from mirlink.loaders.tables import reader
from mirlink.workspace import Workspace


def main(workspace: Workspace) -> None:
    resolver = workspace.resolver
    contribution = catalogue.read("human", workspace.data, resolver).contribution
    names = {
        (origin.source, kind, name.casefold(), str(contribution.nodes[kind][node]["status"]))
        for origin, pairs in contribution.reports.items()
        for (head, tail), reports in pairs.items()
        for report in reports
        for kind, name, node in (
            (origin.relation.head, report.head_as_written, head),
            (origin.relation.tail, report.tail_as_written, tail),
        )
    }
    table = pd.DataFrame(list(names), columns=["source", "type", "name", "status"])
    print(pd.crosstab([table["source"], table["type"]], table["status"], margins=True).to_string())

    coding = {gene for kind in GENE_TYPES[:2] for gene in contribution.nodes[kind]}
    print("Both a lncRNA and an mRNA or protein:", sorted(coding & {*contribution.nodes["lncrna"]}))
    for file, column in (("hmdd/alldata.xlsx", 2), ("hmdd/Dataset_miRExplorer.xlsx", 1)):
        rows = reader.read(workspace.data.path(file)).rows[1:]
        reached = sum(not resolver.resolve("disease", row.cell(column)).reason for row in rows)
        print(f"{file}: {reached:,} of {len(rows):,} rows reach a MeSH or Disease Ontology id")


if __name__ == "__main__":
    main(Workspace())
