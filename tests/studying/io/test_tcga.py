"""TCGA's cohorts, against other copies of the same data."""

import pandas as pd
import pytest

from mirlink.core.errors import InputError
from mirlink.studying.io import tcga


@pytest.fixture(scope="module")
def example(data, tmp_path_factory):
    counts, survival = tcga.write_example(data, tmp_path_factory.mktemp("luad"))
    return pd.read_csv(counts, sep="\t", index_col=0), pd.read_csv(survival, sep="\t")


@pytest.mark.slow
def test_the_counts_are_those_that_r_reads(data, example):
    """The worked example's matrix was made from the same cohort, in R."""
    expected, lung = example[0], tcga.cohort(data, "tcga-luad")
    assert (lung.counts.loc[expected.index, expected.columns] == expected).all(axis=None)
    assert lung.samples["sample_type"].value_counts().to_dict() == {1: 513, 11: 46, 2: 2}
    assert lung.samples["sequencer"].nunique() == 2


@pytest.mark.slow
def test_a_barcode_that_was_sequenced_twice_is_one_sample(data):
    kidney = tcga.cohort(data, "KIRP")
    assert kidney.samples.index.is_unique
    assert kidney.samples.index.str.fullmatch(r"TCGA(-\w+){6}").all()
    assert kidney.counts.columns.equals(kidney.samples.index)


def test_the_colons_samples_are_rows_without_barcodes(data):
    colon = tcga.cohort(data, "COAD")
    heading, first, *_ = data.path("tcga/COAD_GDC2018_counts.csv").read_text().splitlines()
    written = dict(zip(heading.split(","), first.split(","), strict=True))
    assert colon.counts.loc["hsa-mir-21", written["UUID"]] == int(written["hsa-mir-21"])
    assert (colon.samples["sample_type"] == 11).sum() == 8
    assert colon.samples["patient"].isna().all()


def test_patients_have_survival_age_sex_and_stage(data):
    patients = tcga.patients(data)
    assert patients.loc["TCGA-OR-A5J1"].tolist() == [1355, 1, 58, "male", 2]
    assert set(patients["stage"].dropna()) == {1, 2, 3, 4}


def test_an_unknown_cohort_is_refused_with_the_choices(data):
    with pytest.raises(InputError, match=r"no cohort 'GBM'.*BLCA, BRCA"):
        tcga.cohort(data, "gbm")
