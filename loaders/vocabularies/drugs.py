"""Drugs by their DrugBank id."""

import pandas as pd

from mirlink.core.names.vocabulary import Vocabulary, synonym_entries
from mirlink.loaders.downloads import DataFiles


def build(data: DataFiles) -> Vocabulary:
    table = pd.read_csv(data.path("names/drugbank_vocabulary.csv"), index_col=0).fillna("")
    terms = pd.DataFrame({"name": table["Common name"], "synonyms": table["Synonyms"].map(_split)})
    other_ids = [
        (name, str(drug), 1)
        for column in ("Accession Numbers", "CAS")
        for drug, names in table[column].items()
        for name in _split(names)
    ]
    return Vocabulary.build("drug", terms, [*synonym_entries(terms, tier=1), *other_ids])


def _split(names: str) -> list[str]:
    return [name for name in names.split(" | ") if name]
