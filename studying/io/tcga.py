"""TCGA's cohorts: read counts by hairpin, and the patients' survival, age, sex and stage."""

import logging
import lzma
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mirlink.core.errors import InputError
from mirlink.loaders import derived
from mirlink.loaders.downloads import DataFiles

log = logging.getLogger(__name__)

COHORTS = {
    "BLCA": "bladder urothelial carcinoma",
    "BRCA": "breast invasive carcinoma",
    "CHOL": "cholangiocarcinoma",
    "COAD": "colon adenocarcinoma",
    "ESCA": "esophageal carcinoma",
    "HNSC": "head and neck squamous cell carcinoma",
    "KICH": "chromophobe renal cell carcinoma",
    "KIRC": "clear cell renal cell carcinoma",
    "KIRP": "papillary renal cell carcinoma",
    "LIHC": "hepatocellular carcinoma",
    "LUAD": "lung adenocarcinoma",
    "LUSC": "lung squamous cell carcinoma",
    "PRAD": "prostate adenocarcinoma",
    "STAD": "stomach adenocarcinoma",
    "THCA": "thyroid carcinoma",
    "UCEC": "endometrial carcinoma",
}
"""Each cohort's code, and the cancer that its patients had."""

CAVEATS = {
    "COAD": "COAD's 8 normal samples have a quarter of the tumours' reads, and differ from them in "
    "ways that other studies of the colon contradict: miR-143 is far higher in these tumours. "
    "Its fold changes may be technical."
}
"""What a reader of a cohort's fold changes must know."""

_GDC_SAMPLE_TYPES = {
    "Primary Tumor": 1,
    "Recurrent Tumor": 2,
    "Metastatic": 6,
    "Solid Tissue Normal": 11,
}
_STAGES = {"I": 1, "II": 2, "III": 3, "IV": 4}
# R stores a vector of texts as its type (16) and length, then each text's flags, length and bytes.
_R_BARCODES = re.compile(rb"\0\0\0\x10.{4}(?:.{8}TCGA-[\w.-]+)+", re.DOTALL)
_R_NO_TEXTS = b"\0\0\0\x10\0\0\0\0"


@dataclass(frozen=True)
class Cohort:
    code: str
    counts: pd.DataFrame
    """A row for each hairpin, as TCGA named it, and a column for each sample."""
    samples: pd.DataFrame
    """By sample: `patient`, `sample_type` (TCGA's code) and `sequencer`.

    The colon's file has no barcodes, so its samples have no patient and no sequencer.
    """


def code_of(typed: str) -> str:
    """Return the code of the cohort that is written `BRCA`, `brca` or `TCGA-BRCA`."""
    code = typed.strip().upper().removeprefix("TCGA-")
    if code not in COHORTS:
        raise InputError(f"There is no cohort {code!r}. Choose from: {', '.join(COHORTS)}.")
    return code


def cohort(data: DataFiles, code: str) -> Cohort:
    """Read one of the `COHORTS`. A barcode that was sequenced twice keeps its deeper run."""
    code = code_of(code)

    def build() -> tuple[pd.DataFrame, pd.DataFrame]:
        log.info("Reading TCGA-%s, which is done only once", code)
        return _from_gdc(data) if code == "COAD" else _from_rtcga(data, code)

    return Cohort(code, *derived.tables(data, f"tcga/{code}", [__name__], build))


def patients(data: DataFiles) -> pd.DataFrame:
    """Read the TCGA Clinical Data Resource (Liu et al. 2018), without its redacted patients.

    By patient: `time` in days and `event` (1 or 0) for overall survival, `age` in years, `sex`,
    and `stage` from 1 to 4. What is not known is missing.
    """

    def build() -> list[pd.DataFrame]:
        path = data.path("tcga/TCGA-CDR-SupplementalTableS1.xlsx")
        table = pd.read_excel(path, engine="calamine", index_col="bcr_patient_barcode")
        table = table[table["Redaction"].isna()].rename_axis("patient")
        pathologic, clinical = (
            table[column].str.extract(r"^Stage (IV|I{1,3})", expand=False).map(_STAGES)
            for column in ("ajcc_pathologic_tumor_stage", "clinical_stage")
        )
        columns = {
            "time": table["OS.time"],
            "event": table["OS"],
            "age": table["age_at_initial_pathologic_diagnosis"],
            "sex": table["gender"].str.lower(),
            "stage": pathologic.fillna(clinical),
        }
        return [pd.DataFrame(columns)]

    return derived.tables(data, "tcga/patients", [__name__], build)[0]


def _from_rtcga(data: DataFiles, code: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """RTCGA has three rows for each run: its counts, its reads per million and a flag."""
    rows = _factors(data.path(f"tcga/{code}.miRNASeq.rda"))
    runs = rows[rows["miRNA_ID"] == "read_count"]
    counts = runs.filter(like="hsa-").astype("int64")
    barcodes = runs.index.str[:28]  # R numbers the row names that repeat.
    deepest = counts.sum(axis=1).groupby(barcodes).idxmax()
    samples = pd.DataFrame(
        {
            "patient": deepest.index.str[:12],
            "sample_type": deepest.index.str[13:15].astype(int),
            "sequencer": runs["machine"][deepest].to_numpy(),
        },
        deepest.index,
    )
    return counts.loc[deepest].set_axis(samples.index).T, samples


def _from_gdc(data: DataFiles) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The GDC's table has a row for each sample, named by its type and its file's id."""
    counts = pd.read_csv(data.path("tcga/COAD_GDC2018_counts.csv"), index_col=0)
    counts = counts.filter(like="hsa-").rename_axis(None)
    kinds = counts.index.str.split("_").str[0].map(_GDC_SAMPLE_TYPES)
    samples = pd.DataFrame({"patient": None, "sample_type": kinds, "sequencer": None}, counts.index)
    return counts.T, samples.astype({"patient": "str", "sequencer": "str"})


def _factors(path: Path) -> pd.DataFrame:
    """Read RTCGA's data frame of factors as text.

    `rdata.read_rda` needs minutes for a large cohort, so only its parser is used. Each of the
    thousand columns repeats all the barcodes, and those copies are emptied first.
    """
    import rdata

    def attribute(owner: Any, name: bytes) -> list[str]:
        cell = owner.attributes
        while (cell.tag.referenced_object or cell.tag).value.value != name:
            cell = cell.value[1]
        return [text.value.decode() for text in cell.value[0].value]

    stored = lzma.decompress(path.read_bytes())
    barcodes = next(_R_BARCODES.finditer(stored))[0]
    stored = stored.replace(barcodes, _R_NO_TEXTS, stored.count(barcodes) - 1)
    frame = rdata.parser.parse_data(stored).object.value[0]
    cells = [np.take(attribute(column, b"levels"), column.value - 1) for column in frame.value]
    names = attribute(frame, b"row.names"), attribute(frame, b"names")
    return pd.DataFrame(np.array(cells, object).T, *names, dtype=object)


def write_example(data: DataFiles, folder: Path) -> list[Path]:
    """Write the lung adenocarcinoma cohort as the two text files that the worked example reads."""
    counts, survival = (folder / f"TCGA-LUAD.{kind}.tsv" for kind in ("counts", "survival"))
    for path in (counts, survival):
        if path.exists():
            raise InputError(f"{path} is already there. Delete it, or choose another folder.")
    import rdata

    matrix = rdata.read_rda(data.path("expression/TCGA-LUAD-miRNA.Rdata"))["expr"].to_pandas()
    clinical = data.path("expression/TCGA-LUAD.survival.tsv")
    folder.mkdir(parents=True, exist_ok=True)
    matrix.astype(int).to_csv(counts, sep="\t", index_label="miRNA", lineterminator="\n")
    shutil.copyfile(clinical, survival)
    return [counts, survival]
