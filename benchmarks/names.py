"""How many of each source's distinct names in `human` reach a vocabulary's term."""

import pandas as pd

from mirlink.loaders.datasets import catalogue
from mirlink.workspace import Workspace


def main(workspace: Workspace) -> None:
    contribution = catalogue.read("human", workspace.data, workspace.resolver).contribution
    names = {
        (origin.source, kind, name.casefold(), contribution.nodes[kind][node]["status"])
        for origin, edges in contribution.reports.items()
        for (head, tail), entries in edges.items()
        for entry in entries
        for kind, name, node in (
            (origin.relation.head, entry.head, head),
            (origin.relation.tail, entry.tail, tail),
        )
    }
    table = pd.DataFrame(list(names), columns=["source", "type", "name", "status"])
    print(pd.crosstab([table["source"], table["type"]], table["status"], margins=True))

    written = pd.read_csv(workspace.data.path("hmdd/HMDD3_causal_info.csv"))["disease"]
    nodes = written.map(lambda name: workspace.resolver.resolve("disease", name).node)
    print(f"HMDD rows that reach a MeSH id: {nodes.str.match('D[0-9]').mean():.1%}")


if __name__ == "__main__":
    main(Workspace())
