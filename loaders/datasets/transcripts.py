"""Counting each lncRNA of Zou's graph once, though it stands there under many transcript ids."""

from collections import defaultdict
from dataclasses import replace

from mirlink.core.names.resolver import Resolver
from mirlink.core.schema import RELATIONS
from mirlink.loaders.edges.claims import Claim, Claims

_LNCRNA_MIRNA = RELATIONS["lncrna-mirna"]
_TELLING_PARTNERS = 10
"""Fewer shared miRNAs can be chance: one site binds all members of a family."""


def counted_once(files: list[Claims], resolver: Resolver) -> list[Claims]:
    """The same files, with each repeated transcript given to its gene, or else skipped."""
    [binding] = (file for file in files if file.origin.relation == _LNCRNA_MIRNA)
    merged, repeats = _repeated_transcripts(binding, resolver)

    def mended(file: Claims, row: Claim) -> Claim:
        if file is binding and row.head in repeats:
            return row._replace(skip="an unnamed transcript that repeats another lncRNA's miRNAs")
        return row._replace(head_id=merged[row.head]) if row.head in merged else row

    return [replace(file, rows=[mended(file, row) for row in file.rows]) for file in files]


def _repeated_transcripts(binding: Claims, resolver: Resolver) -> tuple[dict[str, str], set[str]]:
    """The unnamed transcripts whose miRNAs are exactly another lncRNA's.

    The source gave a gene's miRNAs to each of its transcripts, so one path would count several
    times. Returns the gene of each transcript that is beyond doubt, and the other repeats.
    """
    partners = defaultdict(set)
    for row in binding.rows:
        partners[row.head].add(row.tail)
    alike: dict[frozenset[str], dict[str, str]] = defaultdict(dict)
    for transcript in sorted(partners):
        if lncrna := resolver.resolve("lncrna", transcript).node:
            alike[frozenset(partners[transcript])][transcript] = lncrna

    merged: dict[str, str] = {}
    repeats = set()
    for mirnas, lncrnas in alike.items():
        unnamed = [transcript for transcript in lncrnas if lncrnas[transcript].startswith("NONHSA")]
        named = {lncrnas[transcript] for transcript in lncrnas if transcript not in unnamed}
        if len(named) == 1 and len(mirnas) >= _TELLING_PARTNERS:
            merged |= dict.fromkeys(unnamed, named.pop())
        else:
            repeats.update(unnamed if named else unnamed[1:])
    return merged, repeats
