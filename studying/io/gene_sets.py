"""Public sets of genes: TargetScan's predicted targets, and Reactome's and GO's pathways.

Symbols are resolved as the graph's are, so a gene has one id everywhere.
"""

import warnings

import pandas as pd

from mirlink.loaders import derived, vocabularies
from mirlink.loaders.downloads import DataFiles

_CODE = (__name__, *vocabularies.CODE)
_PATHWAY_FILES = {"Reactome": "genesets/Reactome.gmt", "GO": "genesets/GO_BP.gmt"}


def targetscan(data: DataFiles) -> pd.DataFrame:
    """Read TargetScan's targets with a conserved site: `seed`, `gene` and `score`.

    The score is the cumulative weighted context++ score. The more negative it is, the stronger the
    predicted repression. Only the seeds that are conserved among mammals have targets here.
    """

    def build() -> list[pd.DataFrame]:
        import rdata

        with warnings.catch_warnings(action="ignore"):  # That a data.table is read as a data.frame.
            sites = rdata.read_rds(data.path("targets/TargetScan_human_conserved.rds"))
        columns = {
            "seed": sites["miRNA family"].astype(str),
            "gene": _current(data, sites["Gene Symbol"].astype(str)),
            "score": sites["Cumulative weighted context++ score"],
        }
        return [pd.DataFrame(columns).groupby(["seed", "gene"], as_index=False).min()]

    return derived.tables(data, "targetscan", _CODE, build)[0]


def pathways(data: DataFiles) -> pd.DataFrame:
    """Read Reactome's pathways and GO's biological processes: `database`, `id`, `pathway`, `gene`.

    A GO term holds the genes that are annotated to it directly, not those of the terms below it.
    """

    def build() -> list[pd.DataFrame]:
        rows = [
            (database, *fields[:2], gene)
            for database, file in _PATHWAY_FILES.items()
            for line in data.path(file).read_text("utf-8").splitlines()
            if not line.startswith("#") and (fields := line.split("\t"))
            for gene in fields[2:]
        ]
        table = pd.DataFrame(rows, columns=["database", "id", "pathway", "gene"])
        table["gene"] = _current(data, table["gene"])
        return [table.dropna().drop_duplicates(ignore_index=True)]

    return derived.tables(data, "pathways", _CODE, build)[0]


def _current(data: DataFiles, symbols: "pd.Series[str]") -> "pd.Series[str]":
    resolver = vocabularies.plain_resolver(data)
    return symbols.map({name: resolver.resolve("mrna", name).node for name in symbols.unique()})
