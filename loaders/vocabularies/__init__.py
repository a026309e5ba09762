"""The public vocabularies that names are resolved against, compiled once into the cache."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from mirlink.core.names.vocabulary import Vocabulary
from mirlink.loaders import derived
from mirlink.loaders.downloads import DataFiles
from mirlink.loaders.vocabularies import diseases, mirnas, molecules

_BUILDERS: dict[str, Callable[[DataFiles], Vocabulary]] = {
    "mirna": mirnas.genes,
    "mature": mirnas.matures,
    "withdrawn": mirnas.withdrawn,
    "disease": diseases.build,
    "mrna": molecules.genes,
    "lncrna": molecules.lncrnas,
    "drug": molecules.drugs,
}


def load(data: DataFiles, kind: str) -> Vocabulary:
    """A type's vocabulary. Those of circRNAs and microbes are empty."""
    if kind == "protein":
        return replace(load(data, "mrna"), kind=kind)
    if kind not in _BUILDERS:
        return Vocabulary.of_terms(kind, pd.DataFrame(columns=["name", "synonyms"]))

    def compiled() -> list[pd.DataFrame]:
        built = _BUILDERS[kind](data)
        return [built.terms, built.index]

    code = ("mirlink.core.names", __name__)
    return Vocabulary(kind, *derived.tables(data, f"vocabularies/{kind}", code, compiled))
