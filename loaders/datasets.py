"""The datasets that load by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from mirlink.core.errors import InputError
from mirlink.core.graph import Origin
from mirlink.core.names.resolver import Resolver
from mirlink.core.schema import IS_A
from mirlink.loaders import providers, reader, zou
from mirlink.loaders.claims import Claim, Claims
from mirlink.loaders.files import DataFiles
from mirlink.loaders.identify import Parsed, identify

_PROVIDER_FILES = (
    "hmdd/alldata.xlsx",
    "native/miRTarBase_SE_WR.csv",
    "native/SM2miR3_2015.txt",
    "native/LncRNAdisease-2.0.xlsx",
    "native/Circ2Disease.txt",
    "native/curated_gene_disease_associations.txt.gz",
)


def _zou(data: DataFiles, resolver: Resolver | None) -> Parsed:
    claims, lists = zou.claims(data, "zou"), zou.node_lists(data)
    parsed = identify(claims, resolver, lists)
    if resolver is None and (unlisted := zou.unlisted(claims, lists)):
        parsed.notices.append(
            f"{len(unlisted)} names occur in edges but not in the node lists, and became nodes: "
            f"{', '.join(unlisted[:10])}"
        )
    return parsed


def _human(data: DataFiles, resolver: Resolver | None) -> Parsed:
    """Zou's miRNA-disease pairs are HMDD's without their PMIDs, so HMDD's own file stands in."""
    if resolver is None:
        raise InputError("`human` joins its sources by resolving names: leave out --as-published.")
    claims = zou.claims(data, "human", with_target=False)
    for name in _PROVIDER_FILES:
        path = data.path(name)
        recognised = providers.recognise(reader.read(path))
        if recognised is None:
            raise InputError(f"{path} is not in its provider's format.")
        claims.append(replace(recognised, origin=recognised.origin._replace(dataset="human")))
    return identify([*claims, _tree(claims, resolver)], resolver)


def _tree(files: list[Claims], resolver: Resolver) -> Claims:
    """MeSH's whole tree, and the ontology's from each disease that the files name up to MeSH."""
    terms = resolver.vocabulary("disease").terms
    parents = terms["parents"].to_dict()
    named = {
        resolver.resolve(kind, name).node
        for file in files
        for row in file.rows
        for kind, name in ((file.origin.relation.head, row.head), (file.origin.relation.tail, row.tail))
        if kind == "disease" and not row.skip
    }
    waiting = {term for term in parents if term in named or not term.startswith("DOID")}
    children = set()
    while waiting:
        children |= waiting
        waiting = {parent for child in waiting for parent in parents[child]} - children
    links = [(child, parent) for child in sorted(children) for parent in parents[child]]
    rows = [Claim(line, *link) for line, link in enumerate(links, start=1)]
    return Claims(Origin("disease-tree", IS_A, "", "human"), rows)


@dataclass(frozen=True)
class Dataset:
    read: Callable[[DataFiles, Resolver | None], Parsed]
    folder: str
    """Its folder within the data folder, for which `--from` stands in."""


DATASETS = {"zou": Dataset(_zou, "zou"), "human": Dataset(_human, "")}


def read(name: str, data: DataFiles, resolver: Resolver | None, edited: Path | None = None) -> Parsed:
    dataset = DATASETS[name]
    return dataset.read(data.with_edited(dataset.folder, edited), resolver)
