"""Human genes by their current symbol: one vocabulary for mRNAs, proteins and lncRNAs.

The tiers, best first: symbols, mirlink's own aliases, ids and full names, the ids of tables with
older symbols, HGNC's aliases, and NONCODE's names. Each term has a `gene_type`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from mirlink.core.names.vocabulary import Entry, Vocabulary
from mirlink.loaders.downloads import DataFiles
from mirlink.loaders.own_tables import labelled

_OWN, _ID, _OLDER_ID, _ZOU, _ALIAS = 1, 2, 3, 4, 5

_LNCRNAS = (
    # These code for a short peptide, but are studied as lncRNAs.
    *("BLACAT1", "SRA1", "TINCR", "TUG1"),
    # HGNC lists these as aliases of the protein-coding gene that they overlap.
    *("CASC7", "DILC", "FAM83H-AS1", "GCLNC1", "MIR4697HG", "MRCCAT1", "SARCC", "SCHLAH"),
    # Ensembl lacks these.
    *("CCAT1", "DISC2", "TP53COR1"),
)
_FAMILIES = {"AP-1", "CK", "ERK", "JNK", "MAPK", "NF-KB", "NF-KAPPAB", "NFKB", "PI3K", "PKC", "RAS"}
"""HGNC gives these to single genes, but papers mean a family or a complex."""
_MIRNA_GENE = re.compile(r"(?i)(hsa-)?(mir|mirn|mirlet|let)-?\d+[a-z]{0,2}\d*(-\d+)?")
_LONG_NONCODING = re.compile(r"LINC\d+|.+-(AS|IT|OT)\d*|.+-DT")


def build(data: DataFiles) -> Vocabulary:
    coding = _read(data, "names/genes.tsv")
    ensembl = _r_table(data.path("names/ensembl_grch38.rda"))
    hgnc = _r_table(data.path("names/hgnc.table.rda"))
    hgnc = hgnc[hgnc["Approved.Symbol"] != "ANCR"]  # A chromosome region, which would hide DANCR.
    types, current = _genes(coding, ensembl, hgnc)

    own = labelled(__package__, "gene_aliases.tsv")
    aliases = [
        (alias, current[symbol.upper()])
        for alias, symbol in hgnc[["Symbol", "Approved.Symbol"]].to_numpy()
        if symbol.upper() in current and alias.upper() not in current and _is_specific(alias)
    ]
    meanings = defaultdict(set)
    for alias, symbol in aliases:
        meanings[alias.upper()].add(symbol)
    unique = {alias: symbol for alias, (symbol, *others) in meanings.items() if not others}
    spelled = unique | {alias.upper(): symbol for alias, symbol in own} | current

    entries = [
        *((alias, symbol, _OWN) for alias, symbol in (*own, *current.items()) if alias != symbol),
        *_entries(coding["ID"], coding["Symbol"], _ID),
        *_entries(coding["Name"], coding["Symbol"], _ID),
        *_entries(ensembl["ensgene"], _respelled(ensembl["symbol"], spelled), _ID),
        *_entries(ensembl["entrez"], _respelled(ensembl["symbol"], spelled), _OLDER_ID),
        *((alias, symbol, _ALIAS) for alias, symbol in aliases),
    ]
    in_tables = spelled | {"TAZ": "TAFAZZIN"}  # In papers it is more often WWTR1.
    for name, symbol, tier in _products(data, in_tables):
        entries.append((name, symbol, tier))
        types.setdefault(symbol, "")
    for name, symbol in _noncode(data, in_tables, types):
        entries.append((name, symbol, _OLDER_ID))
        if not types.get(symbol):
            types[symbol] = "" if _MIRNA_GENE.fullmatch(symbol) else "lncrna"

    synonyms: dict[str, dict[str, str]] = defaultdict(dict)
    for name, symbol in (*zip(coding["Name"], coding["Symbol"], strict=True), *own, *aliases):
        if spelled.get(name.upper(), symbol if name.upper() not in meanings else "") == symbol:
            synonyms[symbol].setdefault(name.upper(), name)
    terms = pd.DataFrame({"gene_type": types}).sort_index()
    terms["name"] = terms.index
    terms["synonyms"] = [[*synonyms[symbol].values()] for symbol in sorted(types)]
    return Vocabulary.build("gene", terms, entries)


def _genes(
    coding: pd.DataFrame, ensembl: pd.DataFrame, hgnc: pd.DataFrame
) -> tuple[dict[str, str], dict[str, str]]:
    """Each gene's type by its current symbol, and that symbol by each table's, in upper case.

    The table of protein-coding genes is the newest. Entrez ids tell which genes it has renamed.
    """
    types = dict.fromkeys(coding["Symbol"], "mrna") | dict.fromkeys(_LNCRNAS, "lncrna")
    current = {symbol.upper(): symbol for symbol in types}
    by_entrez = dict(zip(coding["ID"], coding["Symbol"], strict=True))
    approved = {*hgnc["Approved.Symbol"]}
    for symbol, entrez, biotype in ensembl[["symbol", "entrez", "biotype"]].to_numpy():
        if symbol in approved and symbol.upper() not in current and biotype != "miRNA":
            renamed = by_entrez.get(entrez) if biotype == "protein_coding" else None
            current[symbol.upper()] = renamed if renamed and renamed not in approved else symbol
            types.setdefault(current[symbol.upper()], _gene_type(biotype))
    for alias, symbol in hgnc[["Symbol", "Approved.Symbol"]].to_numpy():
        if alias in types and alias not in approved and types[alias] == "mrna":
            current.setdefault(symbol.upper(), alias)
    for symbol in sorted(approved):
        if symbol.upper() not in current and not _MIRNA_GENE.fullmatch(symbol):
            current[symbol.upper()] = symbol
            types[symbol] = "lncrna" if _LONG_NONCODING.fullmatch(symbol) else ""
    # HGNC renamed these because spreadsheets turn them into dates.
    for new, old in (("MARCHF", "MARCH"), ("SEPTIN", "SEPT"), ("MTARC", "MARC")):
        current |= {f"{old}{n}": f"{new}{n}" for n in range(15) if f"{new}{n}" in types}
    return types, current


def _gene_type(biotype: str) -> str:
    """Pseudogenes that are transcribed, such as PTENP1, are studied as lncRNAs."""
    if biotype == "protein_coding" or biotype.endswith("_gene"):
        return "mrna"
    long = biotype in ("lncRNA", "TEC", "misc_RNA", "ribozyme", "scRNA") or "pseudogene" in biotype
    return "lncrna" if long else "other"


def _is_specific(alias: str) -> bool:
    return len(alias) > 2 and alias.upper() not in _FAMILIES and not _MIRNA_GENE.fullmatch(alias)


def _products(data: DataFiles, spelled: Mapping[str, str]) -> Iterator[Entry]:
    """The ids of transcripts and proteins. A symbol that HGNC does not know stays as it is."""

    def symbols(written: Iterable[str]) -> list[str]:
        return [spelled.get(symbol.upper(), symbol.upper()) for symbol in written]

    string = _read(data, "names/9606.protein.info.v12.0.txt.gz")
    string = string[~string["preferred_name"].str.fullmatch(r"ENSP\d+|\w+_HUMAN")]
    proteins = string["#string_protein_id"].str.lower()
    of_protein = dict(zip(proteins, symbols(string["preferred_name"]), strict=True))
    yield from _entries(of_protein, of_protein.values(), _ID)
    for tier, name in ((_ID, "mane_grch38"), (_OLDER_ID, "uniprot")):
        isoforms = _read(data, f"names/isoform_overrides_{name}.tsv")
        for column in ("refseq_id", "#enst_id"):
            yield from _entries(isoforms[column], symbols(isoforms["gene_name"]), tier)
    # Zou's transcripts are often not the canonical ones, but each comes with its protein.
    translated = pd.read_csv(data.path("zou/associations/MProteinNCBIAssociation.csv"), header=None)
    yield from _entries(translated[0], translated[1].map(of_protein).fillna(""), _ZOU)


def _noncode(
    data: DataFiles, spelled: Mapping[str, str], types: Mapping[str, str]
) -> list[tuple[str, str]]:
    """Each NONCODE id with its most readable name, unless two are equally so, and each name.

    A transcript that is named after a protein-coding gene only overlaps it, and so goes by the id
    of its NONCODE gene.
    """
    table = pd.read_csv(data.path("names/ncName_ncID_transID.csv"), keep_default_na=False)
    written = table["ncName"].str.strip().str.upper()
    table["symbol"] = [spelled.get(name, name) for name in written]
    kinds = table["symbol"].map(types)
    table["symbol"] = table["symbol"].mask(kinds == "mrna", table["ncID"])
    serial = table["symbol"].str.match("NONHSA|XLOC_|LOC\\d|ENSG")
    clone = table["symbol"].str.fullmatch(r".*\d\.\d+")
    renamed = table["symbol"].str.upper() != written
    table["obscurity"] = 8 * serial + 4 * clone + 2 * kinds.isna() + renamed
    found = [("", symbol) for symbol in table["symbol"].unique()]
    for column in ("transID", "ncID"):
        table[column] = table[column].str.replace(r"\.\d+$", "", regex=True)
        best = table[table["obscurity"] == table.groupby(column)["obscurity"].transform("min")]
        best = best.drop_duplicates([column, "symbol"]).drop_duplicates(column, keep=False)
        found += zip(best[column].tolist(), best["symbol"].tolist(), strict=True)
    return found


def _read(data: DataFiles, name: str) -> pd.DataFrame:
    return pd.read_csv(data.path(name), sep="\t", dtype=object, keep_default_na=False, quoting=3)


def _r_table(path: Path) -> pd.DataFrame:
    """An R data frame's columns as text. `rdata.read_rda` takes twice as long as its parser."""
    import rdata

    def cells(column: rdata.parser.RObject) -> list[str]:
        if isinstance(column.value, list):
            return [(cell.value or b"").decode() for cell in column.value]
        return [str(number or "") for number in column.value.tolist()]

    frame = rdata.parser.parse_file(path).object.value[0]
    attributes = rdata.conversion.convert_attrs(frame, rdata.conversion.convert)
    return pd.DataFrame(
        dict(zip(attributes["names"], map(cells, frame.value), strict=True)), dtype=object
    )


def _respelled(names: Iterable[str], spelled: Mapping[str, str]) -> list[str]:
    return [spelled.get(name.upper(), "") for name in names]


def _entries(names: Iterable[str], ids: Iterable[str], tier: int) -> Iterator[Entry]:
    return ((name, term, tier) for name, term in zip(names, ids, strict=True) if name and term)
