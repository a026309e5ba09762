"""Each provider's file format: its columns, and what one of its rows claims."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from mirlink.core.names.text import one_line
from mirlink.core.reports import Direction, Tier
from mirlink.core.schema import MIRNA_DISEASE, RELATIONS, Relation
from mirlink.loaders.edges import findings, sentences
from mirlink.loaders.edges.claims import Claim, Finding
from mirlink.loaders.edges.findings import Kind
from mirlink.loaders.tables.cells import denial, direction, other_species, pmids
from mirlink.loaders.tables.numbers import is_missing

Cells = Mapping[str, str]
"""A row's cells by field. A field whose column the file lacks is empty."""


@dataclass(frozen=True)
class Format:
    """What all formats have. The fields `head`, `tail`, `pmid`, `species`, `text` and `tail_id`
    mean the same in each, and fill the claim that `complete` is given."""

    source: str
    relation: Relation
    complete: Callable[[Claim, Cells], Claim]
    tier: Tier = field(default="known", kw_only=True)
    mature_names: bool = field(default=False, kw_only=True)
    """Whether `hsa-miR-21` is the old name of one strand, and not the gene's name."""

    def claim(self, line: int, cells: Cells) -> Claim:
        plain = Claim(
            line,
            cells["head"],
            cells["tail"],
            pmids(cells["pmid"]),
            other_species(cells["species"]) if cells["species"] else "",
            tail_id=cells["tail_id"].removesuffix(".0"),
            finding=Finding(text=_sentence(cells["text"])),
        )
        return self.complete(plain, cells)


@dataclass(frozen=True)
class HeadedFormat(Format):
    """A format known by its headings: patterns, in lower case with only letters and digits."""

    required: Mapping[str, str]
    optional: Mapping[str, str] = field(default_factory=dict)
    in_order: bool = False
    """Whether the required columns must stand in this order."""


@dataclass(frozen=True)
class HeadlessFormat(Format):
    """A format without a header, known by what most rows hold in some of their columns."""

    positions: Mapping[str, int]
    marks: Mapping[int, str]


def _sentence(cell: str) -> str | None:
    return None if len(cell) < 10 and is_missing(cell) else one_line(cell)


def _with(claim: Claim, kind: Kind | None, sign: Direction | None = None) -> Claim:
    return claim._replace(finding=Finding(kind=kind, direction=sign, text=claim.finding.text))


def _without_bracket(name: str) -> str:
    """In these sources a bracket holds another name, as in `gastric cancer (stomach cancer)`."""
    return re.sub(r" *\([^()]*\)$", "", name)


def _circbase_id(*cells: str) -> str:
    found = re.search(r"(?i)hsa_circ_\d{7}\b", " ".join(cells))
    return found[0] if found else ""


def _hmdd(claim: Claim, cells: Cells) -> Claim:
    """v3.2 has a `category`, and v4 a `code`. Only v3.2's causality table has `causal`, which
    says whether the paper changed the miRNA's level to see what follows."""
    kind, sign = findings.hmdd_code(cells["category"] or cells["code"])
    text, effect = claim.finding.text or "", None
    if cells["causal"] == "yes":
        kind = "perturbation"
    if cells["causal"] != "no":
        effect = sentences.effect(claim.head, claim.tail, text)
    coded = findings.HMDD_3_EFFECTS.get(cells["category"])
    if coded and not effect and sentences.fits_overexpression(coded, text):
        effect = coded
    return claim._replace(
        head_id=sentences.strand(claim.head, text) or "",
        finding=Finding(kind=kind, direction=sign, effect=effect, text=text or None),
    )


@cache
def _mirexplorer_corrections() -> dict[str, str]:
    lines = files(__package__).joinpath("mirexplorer_labels.tsv").read_text().splitlines()
    return {label: meant for label, _, meant in (line.partition("\t") for line in lines[1:])}


def _mirexplorer(claim: Claim, cells: Cells) -> Claim:
    """Some of its ontology terms are false matches: `diabetic neuropathy` holds the papers on
    nephropathy. docs/data.md tells how they were found."""
    meant = _mirexplorer_corrections().get(claim.tail)
    if meant == "":
        return claim._replace(skip="a disease that is probably a false match in the source")
    return claim._replace(tail_id=meant) if meant else claim


def _mircancer(claim: Claim, cells: Cells) -> Claim:
    """A few profiles run on into the next cell, as `down cell lines;` does."""
    profile = re.split("[^a-z]", cells["change"].lower(), maxsplit=1)[0]
    strand = sentences.strand(claim.head, cells["text"])
    return _with(claim, "expression", direction(profile))._replace(head_id=strand or "")


def _dbdemc(claim: Claim, cells: Cells) -> Claim:
    """Only a comparison with healthy samples tells how the level changes in the cancer."""
    against_healthy = re.fullmatch(r"(?i)cancer vs\.? normal", cells["design"])
    return _with(claim, "screen", direction(cells["change"]) if against_healthy else None)


def _mir2disease(claim: Claim, cells: Cells) -> Claim:
    finding = Finding(
        year=int(cells["year"]) if cells["year"].isdecimal() else None,
        kind="screen" if cells["method"].lower() == "microarray" else "expression",
        direction=direction(cells["change"]),
        text=claim.finding.text,
    )
    skip = "reported as unchanged" if cells["change"] == "normal" else ""
    return claim._replace(skip=skip, tail_id=_without_bracket(claim.tail), finding=finding)


def _mirtarbase(claim: Claim, cells: Cells) -> Claim:
    kind, assays = findings.mirtarbase_experiments(cells["experiments"], cells["support"])
    skip = claim.skip or other_species(cells["target_species"]) or denial(cells["support"])
    return claim._replace(skip=skip, finding=Finding(kind=kind, text=assays))


def _sm2mir(claim: Claim, cells: Cells) -> Claim:
    """The cell's ending is often misspelt, as in `up-regualted`."""
    return _with(claim, "level under the drug", direction(cells["change"].partition("-")[0]))


def _ncdr(claim: Claim, cells: Cells) -> Claim:
    """The sign is `Drug_effect`'s. In this copy `miRNA_expression` holds no level: it is DOWN
    for studies of a few miRNAs and UP for screens."""
    signs: dict[str, Direction] = {"resistant": "up", "sensitive": "down"}
    regimen = re.search(r"(?i)chemotherapy|(aed|rbv) therapy|protocol", claim.tail)
    return _with(claim, "level in resistant cells", signs.get(cells["response"].lower()))._replace(
        skip="a regimen, not one drug" if regimen else "", tail_id=_without_bracket(claim.tail)
    )


def _mirnet(claim: Claim, cells: Cells) -> Claim:
    signs: dict[str, Direction] = {"activation": "up", "repression": "down"}
    return _with(claim, "regulation", signs.get(_without_bracket(cells["action"]).lower()))


def _lncrnadisease(claim: Claim, cells: Cells) -> Claim:
    other_kind = "" if cells["category"].lower() == "lncrna" else "not a lncRNA"
    found = _with(claim, *findings.lncrnadisease_pattern(cells["pattern"]))
    return found._replace(skip=claim.skip or other_kind)


def _circrna(claim: Claim, cells: Cells) -> Claim:
    found = _with(claim, "expression", direction(cells["change"]))
    return found._replace(head_id=_circbase_id(claim.head, cells["aliases"]))


def _disgenet(claim: Claim, cells: Cells) -> Claim:
    kinds: dict[str, Kind] = {
        "GeneticVariation": "genetic variant",
        "AlteredExpression": "expression",
        "Therapeutic": "therapeutic target",
    }
    return _with(claim, next((kinds[word] for word in kinds if word in cells["types"]), None))


_MIREXPLORER = {"head": "mirna", "tail_id": "doid", "tail": "disease"}

HEADED = (
    *(
        HeadedFormat(
            "hmdd",
            MIRNA_DISEASE,
            _hmdd,
            {
                "head": head,
                "tail": "disease",
                "pmid": "pmid",
                code: code,
                "remark": "description|causality",
            },
            {"text": "description", "causal": "causality"},
        )
        for head, code in (("mir", "category"), ("mirna", "code"))  # Versions 3.2 and 4
    ),
    # The two tables of miRExplorer differ only in the order of their last columns.
    HeadedFormat(
        "hmdd",
        MIRNA_DISEASE,
        _mirexplorer,
        _MIREXPLORER | {"papers": "count", "pmid": "id"},
        in_order=True,
    ),
    HeadedFormat(
        "dbdemc",
        MIRNA_DISEASE,
        lambda claim, cells: _dbdemc(_mirexplorer(claim, cells), cells),
        _MIREXPLORER | {"pmid": "id", "papers": "count"},
        in_order=True,
        tier="reported",
    ),
    HeadedFormat(
        "dbdemc",
        MIRNA_DISEASE,
        _dbdemc,
        {"head": "mirnaid", "tail": "cancertype", "change": "status", "study": "experimentid"},
        {"design": "(experimental)?design"},
        tier="reported",
        mature_names=True,
    ),
    HeadedFormat(
        "mircancer",
        MIRNA_DISEASE,
        _mircancer,
        {"head": "mirid", "tail": "cancer", "change": "profile", "text": "pubmedarticle"},
    ),
    HeadedFormat(
        "mirtarbase",
        RELATIONS["mirna-mrna"],
        _mirtarbase,
        {
            "head": "mirna",
            "tail": "targetgene",
            "species": "speciesmirna",
            "target_species": "speciestargetgene",
            "support": "supporttype",
            "pmid": "referencespmid",
        },
        {"tail_id": "targetgeneentrez(gene)?id", "experiments": "experiments"},
        mature_names=True,
    ),
    HeadedFormat(
        "sm2mir",
        RELATIONS["mirna-drug"],
        _sm2mir,
        {"head": "mirna", "tail": "smallm(olecule|elocule)", "species": "species", "pmid": "pmid"},
        {"tail_id": "db", "text": "support", "change": "expressionpattern(ofmirna)?"},
    ),
    HeadedFormat(
        "ncdr",
        RELATIONS["mirna-drug"],
        _ncdr,
        {
            "head": "mirnaid",
            "tail": "drug",
            "pmid": "pmid",
            "response": "drugeffect",
            "accession": "mirbaseacc",
        },
    ),
    HeadedFormat(
        "mirnet",
        RELATIONS["mirna-protein"],
        _mirnet,
        {"head": "mirnaid", "tail": "tfgene", "action": "tfactiontype", "pmid": "pmid"},
        {"tail_id": "tfgeneentrez"},
    ),
    HeadedFormat(
        "lncrnadisease",
        RELATIONS["lncrna-disease"],
        _lncrnadisease,
        {
            "head": "ncrnasymbol",
            "tail": "diseasename",
            "category": "ncrnacategory",
            "species": "species",
            "pmid": "pubmedid",
        },
        {"pattern": "dysfunctionpattern", "text": "description"},
    ),
    HeadedFormat(
        "circr2disease",
        RELATIONS["circrna-disease"],
        _circrna,
        {
            "head": "circrnaname",
            "tail": "diseasename",
            "aliases": "circbaselink",
            "change": "expressionpattern",
            "pmid": "pmid",
        },
        {"text": "briefdescription"},
    ),
    *(
        HeadedFormat(
            "disgenet",
            RELATIONS["disease-mrna"],
            _disgenet,
            {"head": "diseasename", **columns},
            {"tail_id": "gene(ncbi)?id", "types": "associationtype"},
        )
        for columns in (
            {"tail": "genesymbol", "concept": "diseaseid", "score": "score"},
            {"tail": "symbolofgene", "concept": "diseaseumlscui"},  # Since it became DISGENET
        )
    ),
)
HEADLESS = (
    HeadlessFormat(
        "circ2disease",
        RELATIONS["circrna-disease"],
        _circrna,
        {"head": 0, "aliases": 1, "tail": 9, "change": 13, "text": 18, "pmid": 19},
        {5: "hg19|hg38", 19: ".+"},
    ),
    HeadlessFormat(
        "mir2disease",
        MIRNA_DISEASE,
        _mir2disease,
        {"head": 0, "tail": 1, "change": 2, "method": 3, "year": 4, "text": 5},
        {2: "(up|down)-regulated", 3: "microarray|northern blot.* etc", 4: r"20\d\d", 5: ".+"},
        tier="reported",
    ),
)
