"""The dataset `human`: the providers' pinned files, Zou's graph and the disease tree, as one."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache

from mirlink.core.errors import InputError
from mirlink.core.messages import Parameter
from mirlink.core.names.resolver import GENE_TYPES, Resolver
from mirlink.core.schema import IS_A, RELATIONS
from mirlink.loaders.datasets import releases, transcripts, zou
from mirlink.loaders.downloads import DataFiles
from mirlink.loaders.edges import years
from mirlink.loaders.edges.claims import Claim, Claims
from mirlink.loaders.edges.identify import Parsed, identify
from mirlink.loaders.vocabularies.diseases import own_subtypes

NAME = "human"
_NOT_FROM_ZOU = ("mirna-disease", "mirna-mrna", "mirna-protein", "mirna-drug")
"""The providers' own files hold these with their papers. What Zou's copies add is mostly wrong:
targets that miRTarBase refutes, and genes mistaken for an alias, as PSG1 is for SP1."""
_OF_LNCRNAS = {"mirna-mrna": "lncrna-mirna", "disease-mrna": "lncrna-disease"}
"""Where a row belongs, with its ends swapped, if its gene is a lncRNA."""


def read(data: DataFiles, resolver: Resolver | None) -> Parsed:
    if resolver is None:
        raise InputError(
            "`human` joins its sources by resolving names. Leave out ",
            Parameter("as_published"),
            ".",
        )
    provided = {release: release.claims(data, NAME) for release in releases.PROVIDED}
    provided[releases.MIRCANCER] = _with_pmids(
        provided[releases.MIRCANCER], provided[releases.HMDD_3]
    )
    of_zou = transcripts.counted_once(zou.claims(data, NAME, _NOT_FROM_ZOU), resolver)
    files = [
        part for file in (*of_zou, *provided.values()) for part in _by_gene_type(file, resolver)
    ]
    return identify([*files, _tree(files, resolver)], resolver, years=years.pinned(data))


def _with_pmids(mircancer: Claims, hmdd: Claims) -> Claims:
    """miRCancer cites a paper by its title. Where HMDD quotes that title, it gives the PMID."""

    def letters(row: Claim) -> str:
        return re.sub(r"\W+", "", (row.finding.text or "").lower())

    cited: dict[str, set[str]] = defaultdict(set)
    for row in hmdd.rows:
        cited[letters(row)].update(row.pmids)
    pmids = {title: tuple(papers) for title, papers in cited.items() if title and len(papers) == 1}
    rows = [row._replace(pmids=pmids.get(letters(row), ())) for row in mircancer.rows]
    return replace(mircancer, rows=rows)


def _by_gene_type(file: Claims, resolver: Resolver) -> list[Claims]:
    """Keep each gene to one node type, though miRTarBase lists MALAT1 among its mRNAs.

    A lncRNA under a coding gene's symbol is most often that gene's neighbour, and is skipped.
    """
    relation = file.origin.relation
    if not {relation.head, relation.tail} & {*GENE_TYPES}:
        return [file]

    @cache
    def is_mistyped(kind: str, name: str, given_id: str) -> bool:
        if kind not in GENE_TYPES:
            return False
        real = resolver.gene_type(given_id, kind) or resolver.gene_type(name, kind)
        return real == ("mrna" if kind == "lncrna" else "lncrna")

    kept, moved = [], []
    for row in file.rows:
        wrong_tail = is_mistyped(relation.tail, row.tail, row.tail_id)
        if wrong_tail and relation.name in _OF_LNCRNAS:
            moved.append(
                row._replace(head=row.tail, tail=row.head, head_id=row.tail_id, tail_id=row.head_id)
            )
        elif wrong_tail or is_mistyped(relation.head, row.head, row.head_id):
            kept.append(
                row._replace(skip=row.skip or "a gene of another type than its source says")
            )
        else:
            kept.append(row)
    parts = [replace(file, rows=kept)]
    if moved:
        origin = file.origin._replace(relation=RELATIONS[_OF_LNCRNAS[relation.name]])
        parts.append(replace(file, origin=origin, rows=moved, notices=[]))
    return parts


def _tree(files: list[Claims], resolver: Resolver) -> Claims:
    """MeSH's whole tree, and the way up to it from each disease that the files name."""
    terms = resolver.vocabulary("disease").terms
    parents = dict(zip(map(str, terms.index), terms["parents"], strict=True))
    written = {name for file in files for name in file.names("disease")}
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
    return Claims(releases.DISEASE_TREE.origin(IS_A, NAME), rows)
