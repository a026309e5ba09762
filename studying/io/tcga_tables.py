"""A TCGA cohort as the matrix, the groups and the clinical table that the studies take."""

from collections.abc import Sequence

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.names.text import fold
from mirlink.loaders.downloads import DataFiles
from mirlink.studying.io import covariates, design, tcga
from mirlink.studying.io.design import Labels
from mirlink.studying.io.expression_matrices import Matrix
from mirlink.studying.io.sample_sheets import Clinical
from mirlink.studying.result import Draft


class CohortTables:
    """The sequencer is the batch, since several cohorts were sequenced on two kinds."""

    def __init__(self, data: DataFiles, code: str) -> None:
        self._data, self._cohort = data, tcga.cohort(data, code)
        self._samples = self._cohort.samples
        self._batch = self._samples["sequencer"].fillna("unknown")
        self.title = f"TCGA-{self._cohort.code}"
        self.matrix = Matrix(self._cohort.counts.astype(float))

    @property
    def has_patients(self) -> bool:
        return bool(self._samples["patient"].notna().any())

    def labels(self, adjust: Sequence[str], draft: Draft) -> Labels:
        """Primary tumours and normal tissue, with these of `age`, `sex` and `stage`."""
        if caveat := tcga.CAVEATS.get(self._cohort.code):
            draft.say(caveat)
        factors = self._covariates(self._patients(), adjust) if adjust else self._samples[[]]
        return Labels(design.from_sample_types(self._samples, draft), factors, self._batch)

    def clinical(self, adjust: Sequence[str]) -> Clinical:
        """Overall survival, with the covariates named or else with age, sex and stage."""
        patients = self._patients()
        factors = self._covariates(patients, adjust or list(covariates.CLINICAL))
        return Clinical(
            patients[["time", "event"]], ["overall survival"], [], factors, self._batch, "days"
        )

    def _patients(self) -> pd.DataFrame:
        if not self.has_patients:
            raise InputError(
                f"This copy of {self.title} has no barcodes, so nothing is known of its patients. "
                "Give the GDC's own files instead."
            )
        return self._samples[["patient"]].join(tcga.patients(self._data), on="patient", how="inner")

    @staticmethod
    def _covariates(patients: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
        for name in names:
            if fold(name) not in covariates.CLINICAL:
                known = ", ".join(covariates.CLINICAL)
                raise InputError(f"A cohort has no covariate {name!r}. Choose from: {known}.")
        stages = patients["stage"].map("{:.0f}".format, na_action="ignore").astype("str")
        return patients.assign(stage=stages)[list(dict.fromkeys(map(fold, names)))]
