"""The datasets that load by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from mirlink.core.errors import InputError
from mirlink.core.graph import Benchmark
from mirlink.core.names.resolver import Resolver
from mirlink.core.reports import Origin
from mirlink.core.schema import CIRCRNA_DRUG, IS_A, MIRNA_DISEASE, Relation
from mirlink.loaders.datasets import circrna_drug, general, zou
from mirlink.loaders.downloads import DataFiles
from mirlink.loaders.edges import providers
from mirlink.loaders.edges.claims import Claim, Claims
from mirlink.loaders.edges.identify import Parsed, identify
from mirlink.loaders.tables import reader
from mirlink.loaders.vocabularies.attributes import annotate
from mirlink.loaders.vocabularies.diseases import own_subtypes

_PROVIDER_FILES = (
    "hmdd/alldata.xlsx",
    "native/miRTarBase_SE_WR.csv",
    "native/SM2miR3_2015.txt",
    "native/LncRNAdisease-2.0.xlsx",
    "native/Circ2Disease.txt",
    "native/curated_gene_disease_associations.txt.gz",
)

VERSIONS = {
    "hmdd": "HMDD v3.2",
    "mirtarbase": "miRTarBase, pairs with strong evidence",
    "sm2mir": "SM2miR (2015)",
    "lncrnadisease": "LncRNADisease 2.0",
    "circ2disease": "Circ2Disease",
    "disgenet": "DisGeNET 3.0, curated",
    "disease-tree": "MeSH 2024 and the Disease Ontology of 2015",
    "zou": "the graph of Zou et al., as CoupleMDA's authors publish it",
    "hmdd32": "the HMDD v3.2 benchmark of 901 miRNAs and 877 diseases",
    "circrna-drug": "circRic and GDSC, as MiGNN2CDS's authors publish them",
    "example": "generated example data",
}
"""What each pinned source is, for a methods section."""


def _zou(data: DataFiles, resolver: Resolver | None) -> Parsed:
    claims, lists = zou.claims(data, "zou"), zou.node_lists(data)
    parsed = identify(claims, resolver, lists)
    if resolver is None and (unlisted := zou.unlisted(claims, lists)):
        parsed.notices.append(
            f"{len(unlisted)} names occur in edges but not in the node lists, and became nodes: "
            f"{', '.join(unlisted[:10])}"
        )
    return parsed


def _hmdd32(data: DataFiles, resolver: Resolver | None) -> Parsed:
    """GONNMDA's associations, with those of Zou's other edges that stay within its nodes."""
    table = reader.read(data.path("hmdd32-benchmark/all_sample.csv"))
    target = zou.pair_claims(table, Origin("hmdd32", MIRNA_DISEASE, "", "hmdd32"))
    negatives = {row.line for row in table.rows if row.cell(2) == "0"}
    rows = [
        r._replace(skip="a sampled negative") if r.line in negatives else r for r in target.rows
    ]
    held = {"mirna": {row.head for row in rows}, "disease": {row.tail for row in rows}}

    def confined(claims: Claims) -> Claims:
        relation = claims.origin.relation

        def inside(row: Claim) -> bool:
            ends = ((relation.head, row.head), (relation.tail, row.tail))
            return all(name in held[kind] for kind, name in ends if kind in held)

        kept = [r if inside(r) else r._replace(skip="outside the benchmark") for r in claims.rows]
        return replace(claims, origin=claims.origin._replace(source="hmdd32"), rows=kept)

    sides = map(confined, zou.claims(data, "hmdd32", with_target=False))
    lists = {"hmdd32": {kind: sorted(names) for kind, names in held.items()}}
    return identify([*sides, replace(target, rows=rows)], resolver, lists)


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
    """MeSH's whole tree, and the way up to it from each disease that the files name."""
    terms = resolver.vocabulary("disease").terms
    parents = dict(zip(map(str, terms.index), terms["parents"], strict=True))
    written = (name for file in files for name in file.names("disease"))
    named = {resolver.resolve("disease", name).node for name in written}
    own = [link for link in own_subtypes() if resolver.resolve("disease", link[0]).node in named]
    named |= {resolver.resolve("disease", parent).node for _, parent in own}
    waiting = {term for term in parents if term in named or not term.startswith("DOID")}
    children = set()
    while waiting:
        children |= waiting
        waiting = {parent for child in waiting for parent in parents[child]} - children
    links = [(child, parent) for child in sorted(children) for parent in parents[child]]
    rows = [Claim(line, *link) for line, link in enumerate(links + own, start=1)]
    return Claims(Origin("disease-tree", IS_A, "", "human"), rows)


@dataclass(frozen=True)
class Dataset:
    read: Callable[[DataFiles, Resolver | None], Parsed]
    folder: str
    """Its folder within the data folder, for which `--from` stands in."""
    task: Relation = MIRNA_DISEASE
    folds: int = 0
    """Those of its paper's cross-validation, which draws its negatives uniformly."""


DATASETS = {
    "human": Dataset(_human, ""),
    "zou": Dataset(_zou, "zou"),
    "hmdd32": Dataset(_hmdd32, "hmdd32-benchmark", folds=5),
    "circrna-drug": Dataset(circrna_drug.read, "circrna-drug", CIRCRNA_DRUG, folds=5),
}
_GENERAL = {"lastfm": general.lastfm, "dblp": general.dblp, "amazon": general.amazon}


def read(
    name: str, data: DataFiles, resolver: Resolver | None, edited: Path | None = None
) -> Parsed:
    return DATASETS[name].read(data.with_edited(DATASETS[name].folder, edited), resolver)


def benchmark(
    name: str, data: DataFiles, resolver: Resolver, edited: Path | None = None
) -> Benchmark:
    """A paper's dataset keeps its names as published, so that figures compare with the paper's."""
    if name in _GENERAL:
        return _GENERAL[name](data.with_edited(f"general/{name}", edited))
    if name not in DATASETS:
        raise InputError(
            f"There is no dataset {name!r}. Choose from: {', '.join([*DATASETS, *_GENERAL])}."
        )
    dataset = DATASETS[name]
    graph = read(name, data, resolver if name == "human" else None, edited).contribution.graph()
    return Benchmark(
        annotate(graph, resolver),
        dataset.task,
        zou.test_pairs(data.with_edited("zou", edited)) if name == "zou" else None,
        dataset.folds,
        uniform_negatives=bool(dataset.folds),
    )
