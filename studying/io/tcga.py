"""TCGA's lung adenocarcinoma cohort, as the two text files that the worked example reads."""

import shutil
from pathlib import Path

from mirlink.core.errors import InputError
from mirlink.core.extras import needing_extra
from mirlink.loaders.downloads import DataFiles


def write_example(data: DataFiles, folder: Path) -> list[Path]:
    counts, survival = (folder / f"TCGA-LUAD.{kind}.tsv" for kind in ("counts", "survival"))
    for path in (counts, survival):
        if path.exists():
            raise InputError(f"{path} is already there. Delete it, or choose another folder.")
    with needing_extra("studies"):
        import rdata

    matrix = rdata.read_rda(data.path("expression/TCGA-LUAD-miRNA.Rdata"))["expr"].to_pandas()
    clinical = data.path("expression/TCGA-LUAD.survival.tsv")
    folder.mkdir(parents=True, exist_ok=True)
    matrix.astype(int).to_csv(counts, sep="\t", index_label="miRNA", lineterminator="\n")
    shutil.copyfile(clinical, survival)
    return [counts, survival]
