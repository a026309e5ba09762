"""MeSH's diseases: the descriptors of 2024, with mental disorders and entry terms from MEDIC."""

import re
from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from mirlink.loaders.downloads import DataFiles

_MENTAL_DISORDERS = "F03"
"""The branch of the tree that the table of 2024 lacks."""
_COGNITIVE_DYSFUNCTION = ("D060825", "Cognitive Dysfunction")
"""MEDIC has this descriptor under a former name, Mild Cognitive Impairment."""


@dataclass(frozen=True)
class Mesh:
    names: dict[str, str]
    """MeSH's diseases, indexed by descriptor."""
    definitions: dict[str, str]
    parents: dict[str, set[str]]
    entry_terms: dict[str, list[str]]
    """The name and then the synonyms of each descriptor, supplementary concept and OMIM disease."""


def read(data: DataFiles) -> Mesh:
    table = pd.read_csv(data.path("diseases/mesh_diseases.tsv"), sep="\t", index_col="ID")
    names = dict([*zip(table.index, table["Disease Name"], strict=True), _COGNITIVE_DYSFUNCTION])
    notes = table["MeSH Scope Note"].fillna("").str.strip()
    definitions = dict(zip(table.index, notes, strict=True))
    parents: dict[str, set[str]] = defaultdict(set)
    tree = pd.read_csv(data.path("diseases/mesh_tree.tsv"), sep="\t")
    for first, second, first_place, second_place in tree.to_numpy(object):
        child, parent = (first, second) if len(first_place) > len(second_place) else (second, first)
        if child not in parents[parent]:  # MeSH has Strabismus both above and below one disease.
            parents[child].add(parent)

    path = data.path("diseases/CTD_diseases.tsv.gz")
    medic = pd.read_csv(path, sep="\t", header=None, names=range(9), quoting=3, dtype=str).fillna(
        ""
    )
    medic = medic[~medic[0].str.startswith("#")]
    rows = medic[[0, 1, 3, 4, 5, 7]].assign(id=medic[1].str.removeprefix("MESH:")).to_numpy(object)
    mental = {key for *_, places, _, key in rows if key[0] == "D" and _MENTAL_DISORDERS in places}
    entry_terms = {}
    for name, _, definition, above, _, synonyms, key in rows:
        entry_terms[key] = [name, *filter(None, synonyms.split("|"))]
        if key in mental:
            names.setdefault(key, name)
            definitions.setdefault(key, definition)
            parents[key].update(mental.intersection(re.findall(r"D\d+", above)))
    return Mesh(names, definitions, parents, entry_terms)
