"""The dataset `human`: the providers' pinned files, Zou's graph and the disease tree, as one."""

import re
from collections import defaultdict
from dataclasses import replace

from mirlink.core.errors import InputError
from mirlink.core.messages import Parameter
from mirlink.core.names.resolver import Resolver
from mirlink.core.schema import IS_A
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
    files = [*of_zou, *provided.values()]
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


def _tree(files: list[Claims], resolver: Resolver) -> Claims:
    """MeSH's whole tree, and the way up to it from each disease that the files name."""
    terms = resolver.vocabulary("disease").terms
    parents = dict(zip(map(str, terms.index), terms["parents"], strict=True))
    written = {name for file in files for name in file.names("disease")}
    written |= {
        row.tail_id for file in files if file.origin.relation.tail == "disease" for row in file.rows
    }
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
