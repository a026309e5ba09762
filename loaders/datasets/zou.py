"""The graph of Zou et al., as CoupleMDA's authors ship it."""

from collections.abc import Collection

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.reports import Origin
from mirlink.core.schema import MIRNA_DISEASE, RELATIONS
from mirlink.loaders.datasets import releases
from mirlink.loaders.downloads import DataFiles
from mirlink.loaders.edges.claims import Claim, Claims
from mirlink.loaders.edges.identify import NodeLists
from mirlink.loaders.tables import headings, reader
from mirlink.loaders.tables.body import Body, header_above

SOURCE = releases.ZOU.source

_NODE_FILES = ("miRNA", "disease", "drug", "mRNA", "protein", "lncRNA", "microbe", "circRNA")
_EDGE_FILES = {
    "circrna-disease": "CircDiseaseMergeAssociation",
    "circrna-mirna": "CircMiSomamiRAssociation",
    "disease-mrna": "DiseaseMDisGeNETAssociation",
    "disease-microbe": "DiseaseMicrobeHMDADAssociation",
    "drug-disease": "DrugDiseaseSCMFDDAssociation",
    "drug-microbe": "DrugMicrobeAssociation",
    "drug-mrna": "DrugMPharmGKBAssociation",
    "drug-protein": "DrugProteinDrugBankAssociationThreshold5",
    "lncrna-disease": "LncDiseaseMergeAssociation",
    "lncrna-mirna": "LncMiSNPAssociation",
    "lncrna-mrna": "LncMLncRNA2TargetAssociation",
    "lncrna-protein": "LncProteinNPInterAssociation",
    "mirna-drug": "MiDrugSM2Association",
    "mirna-mrna": "MiMNMiTarbaseAssociation",
    "mirna-protein": "MiProteinMergeAssociation",
    "mrna-protein": "MProteinNCBIAssociation",
    "mirna-disease": "MiDiseaseAssociation",
}


def claims(data: DataFiles, dataset: str, without: Collection[str] = ()) -> list[Claims]:
    """The 16 biological relations and miRNA-disease, less the relations named in `without`."""
    return [
        pair_claims(
            reader.read(data.path(f"zou/associations/{file}.csv")),
            releases.ZOU.origin(RELATIONS[relation], dataset),
        )
        for relation, file in _EDGE_FILES.items()
        if relation not in without
    ]


def node_lists(data: DataFiles) -> NodeLists:
    """The names exactly as listed, two with a trailing space included."""
    tables = {
        kind.lower(): reader.read(data.path(f"zou/nodes/{number:02}-{kind}_node.csv"))
        for number, kind in enumerate(_NODE_FILES)
    }
    return {SOURCE: {k: [row.cells[0] for row in _body(t).rows] for k, t in tables.items()}}


def unlisted(files: list[Claims], lists: NodeLists) -> list[str]:
    """The names that occur in edges but not in the node lists."""
    return sorted(
        name
        for kind, listed in lists[SOURCE].items()
        for name in set[str]().union(*(file.names(kind) for file in files)) - {*listed}
    )


def test_pairs(data: DataFiles) -> pd.DataFrame:
    """The authors' distinct test pairs, as `head` and `tail`."""
    names = {row.cell(0): row.cell(1) for row in reader.read(data.path("zou/hgb/node.dat")).rows}
    table = reader.read(data.path("zou/hgb/link.dat.test"))
    for row in table.rows:
        if not {row.cell(0), row.cell(1)} <= names.keys():
            raise InputError(f"{table.path}, line {row.line}: a number that node.dat lacks.")
    pairs = [(names[row.cell(0)], names[row.cell(1)]) for row in table.rows]
    return pd.DataFrame(pairs, columns=["head", "tail"]).drop_duplicates()


def pair_claims(table: reader.Table, origin: Origin) -> Claims:
    """A table with the head in its first column and the tail in its second."""
    body = _body(table)
    body.require_whole_names([0, 1])
    return Claims(
        origin._replace(file=str(table.path)),
        [Claim(row.line, row.cell(0), row.cell(1)) for row in body.rows],
        # HMDD reports on genes; the arm on these names was added afterwards.
        real_arms=origin.relation != MIRNA_DISEASE,
    )


def _body(table: reader.Table) -> Body:
    """The published files have no title or header, but an edited copy may have gained them."""
    header = header_above(table, lambda row: len(row.cells) > 1 and headings.count(row) < 2)
    return Body.below(table, header if header and headings.count(header) > 1 else None)
