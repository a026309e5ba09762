"""MiGNN2CDS's circRNA-drug sensitivity data, with the similarities that come with it."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel

from mirlink.core.errors import InputError
from mirlink.core.extras import needing_extra
from mirlink.core.names.resolver import Resolver
from mirlink.core.schema import CIRCRNA_DRUG
from mirlink.loaders.datasets import releases
from mirlink.loaders.downloads import DataFiles
from mirlink.loaders.edges.claims import Claim, Claims
from mirlink.loaders.edges.identify import Parsed, identify
from mirlink.loaders.tables import reader

NAME = "circrna-drug"

Matrix = NDArray[np.float64]


def read(data: DataFiles, resolver: Resolver | None) -> Parsed:
    names = {
        "circrna": [row.cell(2) for row in reader.read(data.path(f"{NAME}/gene_map.csv")).rows[1:]],
        "drug": [
            row.cell(1) for row in reader.read(data.path(f"{NAME}/drug_pubchem_map.csv")).rows[1:]
        ],
    }
    # The resolver takes a bare number for a spreadsheet's damage, but GDSC calls a drug 681640.
    called = {
        "circrna": names["circrna"],
        "drug": [f"compound {n}" if resolver and n.isdigit() else n for n in names["drug"]],
    }
    circrnas, drugs = called.values()
    path = data.path(f"{NAME}/association.csv")
    linked = _matrix(path, len(circrnas), len(drugs))
    rows = [
        Claim(row + 3, circrnas[row], drugs[column]) for row, column in np.argwhere(linked).tolist()
    ]
    parsed = identify(
        [Claims(releases.CIRCRNA_DRUG.origin(CIRCRNA_DRUG, NAME, str(path)), rows)],
        resolver,
        {NAME: called},
    )

    for kind, published, own, compare in (
        ("circrna", "gene_seq_sim.csv", "sequences.csv", sequence_similarity),
        ("drug", "drug_str_sim.csv", "smiles.csv", structure_similarity),
    ):
        if data.edited and (own_path := data.edited[1] / own).exists():
            similarity = compare(_strings(own_path, names[kind]))
        else:
            similarity = _matrix(
                data.path(f"{NAME}/{published}"), len(names[kind]), len(names[kind])
            )
        ids = [resolver.resolve(kind, name).node if resolver else name for name in called[kind]]
        merged = pd.DataFrame(similarity, ids, ids).groupby(level=0).max().T.groupby(level=0).max()
        for node, values in merged.iterrows():
            properties = parsed.contribution.nodes[kind][str(node)]
            properties.update(similar_to=values.index.tolist(), similarity=values.tolist())
    return parsed


def sequence_similarity(sequences: Mapping[str, str]) -> Matrix:
    """The Levenshtein ratio of the paper's eq. 2, in which a substitution costs two."""
    letters = ["".join(text.split()).upper().replace("U", "T") for text in sequences.values()]
    return process.cdist(letters, letters, scorer=Indel.normalized_similarity, workers=-1).astype(
        float
    )


def structure_similarity(smiles: Mapping[str, str]) -> Matrix:
    """The Tanimoto coefficient of RDKit's topological fingerprints (eq. 3)."""
    with needing_extra("chemistry"):
        from rdkit import Chem, DataStructs, rdBase
    with rdBase.BlockLogs():
        molecules = {drug: Chem.MolFromSmiles(text) for drug, text in smiles.items()}
    for drug, molecule in molecules.items():
        if molecule is None:
            raise InputError(f"The SMILES of {drug} is not valid: {smiles[drug]!r}.")
    fingerprints = [Chem.RDKFingerprint(molecule) for molecule in molecules.values()]
    return np.array([DataStructs.BulkTanimotoSimilarity(one, fingerprints) for one in fingerprints])


def _matrix(path: Path, height: int, width: int) -> Matrix:
    """The bottom right corner of a table, since above and left of it stand numbers and totals."""
    rows = reader.read(path).rows
    if not height <= len(rows) <= height + 2 or not width <= len(rows[-1].cells) <= width + 3:
        raise InputError(
            f"{path} does not hold the {height} x {width} matrix that the name lists ask for."
        )
    try:
        return np.array([row.cells[len(rows[-1].cells) - width :] for row in rows[-height:]], float)
    except ValueError as error:
        raise InputError(f"{path} holds a cell that is empty or not a number ({error}).") from error


def _strings(path: Path, names: list[str]) -> dict[str, str]:
    """The second column of a table for each of these names, which stand in the first."""
    given = {row.cell(0).casefold(): row.cell(1) for row in reader.read(path).rows}
    if missing := [name for name in names if not given.get(name.casefold())]:
        raise InputError(f"{path} has nothing for {len(missing)} names, such as {missing[0]!r}.")
    return {name: given[name.casefold()] for name in names}
