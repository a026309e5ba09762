"""The providers' own formats, known by their columns."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from mirlink.core.graph import Origin
from mirlink.core.schema import RELATIONS, Relation
from mirlink.loaders.claims import Claim, Claims, other_species, pmids
from mirlink.loaders.columns import TITLE_ROWS, heading, require_whole_names
from mirlink.loaders.reader import Row, Table

Cells = Mapping[str, str]


@dataclass(frozen=True)
class Provider:
    source: str
    relation: Relation
    columns: Mapping[str, str]
    """For each field, a pattern of its heading, in lower case with only letters and digits."""
    skip: Callable[[Cells], str] = lambda cells: other_species(cells.get("species", ""))


def _skip_mirtarbase(cells: Cells) -> str:
    functional = not cells["support"].lower().startswith("non")
    foreign = other_species(cells["species"]) or other_species(cells["target_species"])
    return foreign or ("" if functional else "reported as non-functional")


def _skip_disgenet(cells: Cells) -> str:
    # Such rows are miRNA-disease links in disguise, and would leak them into training.
    return "a miRNA gene" if re.match(r"(?i)MIR(LET)?\d", cells["tail"]) else ""


def _skip_lncrnadisease(cells: Cells) -> str:
    other_kind = "" if cells["category"].lower() == "lncrna" else "not a lncRNA"
    return other_species(cells["species"]) or other_kind


PROVIDERS = (
    Provider(
        "hmdd",
        RELATIONS["mirna-disease"],
        {
            "head": "mir|mirna",
            "tail": "disease",
            "pmid": "pmid",
            "category": "category|code",
            "remark": "description|causality",
        },
    ),
    Provider(
        "mirtarbase",
        RELATIONS["mirna-mrna"],
        {
            "head": "mirna",
            "tail": "targetgene",
            "tail_id": "targetgeneentrez(gene)?id",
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
            "tail_id": "db",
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
            "tail_id": "geneid",
            "concept": "diseaseid",
            "score": "score",
        },
        _skip_disgenet,
    ),
)


def recognise(table: Table) -> Claims | None:
    """The table's claims, if it is in a provider's format."""
    for start, header in enumerate(table.rows[:TITLE_ROWS]):
        headings = [heading(cell) for cell in header.cells]
        for provider in PROVIDERS:
            positions = {
                field: position
                for field, pattern in provider.columns.items()
                for position, text in enumerate(headings)
                if re.fullmatch(pattern, text)
            }
            if len(positions) == len(provider.columns):
                rows = [row for row in table.rows[start:] if row.cells != header.cells]
                require_whole_names(table, rows, header, [positions["head"], positions["tail"]])
                claims = [_claim(provider, positions, row) for row in rows]
                return Claims(Origin(provider.source, provider.relation, str(table.path)), claims)
    return _circ2disease(table)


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
    return Claims(Origin("circ2disease", RELATIONS["circrna-disease"], str(table.path)), claims)
