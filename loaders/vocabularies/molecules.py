"""Genes, lncRNAs and drugs."""

import re
from collections.abc import Iterator

import pandas as pd

from mirlink.core.names.vocabulary import Entry, Vocabulary, synonym_entries
from mirlink.loaders.downloads import DataFiles

# HGNC renamed these in 2020 because spreadsheets turn them into dates.
_FORMER_PREFIXES = {"MARCHF": "MARCH", "SEPTIN": "SEPT", "MTARC": "MARC"}
# NONCODE and the providers know these lncRNAs by different names.
_LNCRNA_ALIASES = {
    "ANCR": "DANCR",
    "ANRIL": "CDKN2B-AS1",
    "BC200": "BCYRN1",
    "CUDR": "UCA1",
    "GOMAFU": "MIAT",
    "GTL2": "MEG3",
    "LINC00152": "CYTOR",
    "NEAT2": "MALAT1",
    "SOX2OT": "SOX2-OT",
    "ZNFX1-AS1": "ZFAS1",
}


def genes(data: DataFiles) -> Vocabulary:
    """Protein-coding genes by symbol, for mRNAs and proteins alike."""
    hgnc = _read(data, "names/genes.tsv")
    string = _read(data, "names/9606.protein.info.v12.0.txt.gz")
    string = string[~string["preferred_name"].str.fullmatch(r"ENSP\d+|\w+_HUMAN")]
    symbol_of_protein = string.set_index(string["#string_protein_id"].str.lower())["preferred_name"]
    isoforms = [_read(data, f"names/isoform_overrides_{n}.tsv") for n in ("mane_grch38", "uniprot")]
    # Zou's transcripts are often not the canonical ones, but each comes with its protein.
    translated = pd.read_csv(data.path("zou/associations/MProteinNCBIAssociation.csv"), header=None)

    former = {
        old + match[1]: symbol
        for symbol in hgnc["Symbol"]
        for new, old in _FORMER_PREFIXES.items()
        if (match := re.fullmatch(rf"{new}(\d+)", symbol))
    }
    entries = [
        *_entries(hgnc["ID"], hgnc["Symbol"], 0),
        *_entries(hgnc["Name"], hgnc["Symbol"], 1),
        *_entries(string["#string_protein_id"], string["preferred_name"], 1),
        *(
            entry
            for tier, table in enumerate(isoforms, start=1)
            for column in ("refseq_id", "#enst_id")
            for entry in _entries(table[column], table["gene_name"], tier)
        ),
        *_entries(translated[0], translated[1].map(symbol_of_protein).fillna(""), 3),
        *((old, symbol, 1) for old, symbol in former.items()),
    ]
    # The other tables spell some symbols in an older way or another case; HGNC's spelling wins.
    current = {symbol.upper(): symbol for symbol in hgnc["Symbol"]} | former
    entries = [(name, current.setdefault(to.upper(), to), tier) for name, to, tier in entries]
    symbols = sorted({symbol for _, symbol, _ in entries})
    full_names = hgnc.groupby("Symbol")["Name"].agg(list)
    terms = pd.DataFrame(
        {"name": symbols, "synonyms": [full_names.get(symbol, []) for symbol in symbols]}, symbols
    )
    return Vocabulary.build("mrna", terms, entries)


def lncrnas(data: DataFiles) -> Vocabulary:
    """NONCODE's names. An id leads to its most readable name, unless two are equally so."""
    table = pd.read_csv(data.path("names/ncName_ncID_transID.csv"), keep_default_na=False)
    table["symbol"] = table["ncName"].str.strip().str.upper().replace(_LNCRNA_ALIASES)
    symbols = sorted({*table["symbol"], *_LNCRNA_ALIASES.values()})
    aliases = {symbol: [alias] for alias, symbol in _LNCRNA_ALIASES.items()}
    terms = pd.DataFrame(
        {"name": symbols, "synonyms": [aliases.get(symbol, []) for symbol in symbols]}, symbols
    )
    serial = table["symbol"].str.match("NONHSA|XLOC_|LOC\\d|ENSG")
    clone = table["symbol"].str.fullmatch(r".*\d\.\d+")
    table["obscurity"] = 2 * serial + clone
    entries = [*synonym_entries(terms, tier=1)]
    for column in ("transID", "ncID"):
        table[column] = table[column].str.replace(r"\.\d+$", "", regex=True)
        best = table[table["obscurity"] == table.groupby(column)["obscurity"].transform("min")]
        best = best.drop_duplicates([column, "symbol"]).drop_duplicates(column, keep=False)
        entries += _entries(best[column], best["symbol"], 1)
    return Vocabulary.build("lncrna", terms, entries)


def drugs(data: DataFiles) -> Vocabulary:
    table = pd.read_csv(data.path("names/drugbank_vocabulary.csv"), index_col=0).fillna("")
    terms = pd.DataFrame({"name": table["Common name"], "synonyms": table["Synonyms"].map(_split)})
    former_ids = table["Accession Numbers"].map(_split).explode().dropna()
    entries = [
        *synonym_entries(terms, tier=1),
        *_entries(former_ids, former_ids.index.to_series(), 1),
        *_entries(table["CAS"], table.index.to_series(), 1),
    ]
    return Vocabulary.build("drug", terms, entries)


def _read(data: DataFiles, name: str) -> pd.DataFrame:
    return pd.read_csv(data.path(name), sep="\t", dtype=str, keep_default_na=False, quoting=3)


def _split(names: str) -> list[str]:
    return [name for name in names.split(" | ") if name]


def _entries(names: "pd.Series[str]", ids: "pd.Series[str]", tier: int) -> Iterator[Entry]:
    return ((name, term, tier) for name, term in zip(names, ids, strict=True) if name and term)
