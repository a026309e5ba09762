"""The public vocabularies that names are resolved against, compiled once into the cache."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib.resources import files

import pandas as pd
from filelock import FileLock

from mirlink.core import disk
from mirlink.core.names.vocabulary import Vocabulary
from mirlink.loaders.downloads import DataFiles, pins
from mirlink.loaders.vocabularies import diseases, mirnas, molecules

_BUILDERS: dict[str, Callable[[DataFiles], Vocabulary]] = {
    "mirna": mirnas.build,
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
    folder = data.cache / "vocabularies" / _recipe() / kind
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            built = _BUILDERS[kind](data)
            with disk.drafted(folder) as draft:
                draft.mkdir()
                built.terms.to_parquet(draft / "terms.parquet")
                built.index.to_parquet(draft / "index.parquet")
    return Vocabulary(kind, *(pd.read_parquet(folder / f"{t}.parquet") for t in ("terms", "index")))


@cache
def _recipe() -> str:
    """A digest of the data and the code that the vocabularies are made from."""
    digest = hashlib.sha256(repr(pins()).encode())
    for package in ("mirlink.core.names", __name__):
        for file in sorted(files(package).iterdir(), key=lambda file: file.name):
            if file.is_file():
                digest.update(file.read_bytes())
    return digest.hexdigest()[:16]
