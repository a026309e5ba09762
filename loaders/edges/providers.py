"""The providers' own formats, known by their columns."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from mirlink.core.reports import Origin
from mirlink.core.schema import RELATIONS, Relation
from mirlink.loaders.edges.claims import Claim, Claims
from mirlink.loaders.tables.body import Body, header_with
from mirlink.loaders.tables.cells import denial, other_species, pmids, unreadable_pmids
from mirlink.loaders.tables.headings import fits
from mirlink.loaders.tables.reader import Row, Table

Cells = Mapping[str, str]


@dataclass(frozen=True)
class Provider:
    source: str
    relation: Relation
    columns: Mapping[str, str]
    """For each field, a pattern of its heading, in lower case with only letters and digits."""
    skip: Callable[[Cells], str] = lambda cells: other_species(cells.get("species", ""))


def _skip_mirtarbase(cells: Cells) -> str:
    foreign = other_species(cells["species"]) or other_species(cells["target_species"])
    return foreign or denial(cells["support"])


def _skip_lncrnadisease(cells: Cells) -> str:
    other_kind = "" if cells["category"].lower() == "lncrna" else "not a lncRNA"
    return other_species(cells["species"]) or other_kind


_OPTIONAL = {
    "tail_id": "targetgeneentrez(gene)?id|geneid|db",
    "pmid": "pmid",
    "species": "species|organism",
}

PROVIDERS = (
    *(
        Provider(
            "hmdd",
            RELATIONS["mirna-disease"],
            {
                "head": head,
                "tail": "disease",
                "pmid": "pmid",
                "kind": kind,
                "remark": "description|causality",
            },
        )
        for head, kind in (("mir", "category"), ("mirna", "code"))  # Versions 3.2 and 4
    ),
    Provider(
        "mirtarbase",
        RELATIONS["mirna-mrna"],
        {
            "head": "mirna",
            "tail": "targetgene",
            "species": "speciesmirna",
            "target_species": "speciestargetgene",
            "support": "supporttype",
            "pmid": "referencespmid",
        },
        _skip_mirtarbase,
    ),
    Provider(
        "sm2mir",
        RELATIONS["mirna-drug"],
        {
            "head": "mirna",
            "tail": "smallm(olecule|elocule)",
            "species": "species",
            "pmid": "pmid",
        },
    ),
    Provider(
        "lncrnadisease",
        RELATIONS["lncrna-disease"],
        {
            "head": "ncrnasymbol",
            "tail": "diseasename",
            "category": "ncrnacategory",
            "species": "species",
            "pmid": "pubmedid",
        },
        _skip_lncrnadisease,
    ),
    Provider(
        "disgenet",
        RELATIONS["disease-mrna"],
        {
            "head": "diseasename",
            "tail": "genesymbol",
            "concept": "diseaseid",
            "score": "score",
        },
    ),
)
_CIRC2DISEASE = "circ2disease"
SOURCES = {_CIRC2DISEASE, *(provider.source for provider in PROVIDERS)}


def recognise(table: Table) -> Claims | None:
    """The table's claims, if it is in a provider's format."""
    for provider in PROVIDERS:
        if header := header_with(table, provider.columns.values()):
            body = Body.below(table, header)
            positions = _positions(provider, body.header or header)
            body.require_whole_names([positions["head"], positions["tail"]])
            claims = [_claim(provider, positions, row) for row in body.rows]
            origin = Origin(provider.source, provider.relation, str(table.path))
            return Claims(origin, claims, notices=unreadable_pmids(body, positions.get("pmid")))
    return _circ2disease(table)


def _positions(provider: Provider, header: Row) -> dict[str, int]:
    return {
        field: position
        for position, text in enumerate(header.cells)
        for field, pattern in {**_OPTIONAL, **provider.columns}.items()
        if fits(pattern, text)
    }


def _claim(provider: Provider, positions: Mapping[str, int], row: Row) -> Claim:
    cells = {field: row.cell(position) for field, position in positions.items()}
    return Claim(
        row.line,
        cells["head"],
        cells["tail"],
        pmids(cells.get("pmid", "")),
        provider.skip(cells),
        tail_id=cells.get("tail_id", ""),
    )


def _circ2disease(table: Table) -> Claims | None:
    """Circ2Disease has no header: it is known by its width and its column of genome builds."""
    name, aliases, build, disease, pmid = 0, 1, 5, 9, 19
    fitting = [row for row in table.rows if len(row.cells) > pmid]
    if sum(row.cell(build).lower() in ("hg19", "hg38") for row in fitting) * 2 <= len(table.rows):
        return None
    claims = []
    for row in table.rows[table.rows.index(fitting[0]) :]:
        circbase = re.findall(r"(?i)hsa_circ_\d{7}\b", f"{row.cell(name)} {row.cell(aliases)}")
        claims.append(
            Claim(
                row.line,
                row.cell(name),
                row.cell(disease),
                pmids(row.cell(pmid)),
                head_id=circbase[0] if circbase else "",
            )
        )
    return Claims(Origin(_CIRC2DISEASE, RELATIONS["circrna-disease"], str(table.path)), claims)
