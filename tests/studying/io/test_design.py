"""Covariates, batches, replicates and several groups. Values marked R are as `cohorts` says."""

import numpy as np
import pytest

from mirlink import studying
from mirlink.core.errors import InputError, UnknownNameError
from mirlink.studying import SurvivalOptions, cohort_statistics

from support import cohorts
from support.cohorts import NAMES, PAIRED, fates, row

GROUPS = cohorts.annotated_groups()
ADJUSTED = ["n_adjusted", "adjusted_hazard_ratio", "adjusted_ci_low", "adjusted_ci_high", "p_cox"]


def with_gaps():
    values = cohorts.intensities()
    values.iloc[0, [0, 7]] = np.nan
    return values


DESIGNS = {
    "a column headed batch": (
        {"groups": GROUPS},
        [2.638045, 1.339173, -2.485188], [7.038304e-07, 0.008799321, 2.877013e-07],
    ),
    "a batch by name, and covariates": (
        {"groups": GROUPS.rename(columns={"batch": "day"}), "batch": "Day", "covariates": ["age", "sex"]},
        [2.847091, 1.738084, -2.505122], [9.284334e-06, 0.003411218, 4.437079e-06],
    ),
    "missing values": (
        {"matrix": with_gaps(), "groups": GROUPS, "covariates": ["age", "sex"]},
        [2.789261, 1.738084, -2.505122], [8.411178e-05, 0.003407221, 4.515749e-06],
    ),
    "pairs, which already hold their sex": (
        {"groups": GROUPS.assign(patient=PAIRED["patient"].tolist()), "covariates": ["sex"]},
        [3.025, 0.73, -2.405], [0.0001112979, 0.03964365, 3.467281e-05],
    ),
    "two of three groups": (
        {"groups": cohorts.groups().assign(group=[*"AAABBBCCCCCC"]), "case": "A", "control": "c"},
        [3.2, 1.933333, -2.313333], [7.086506e-07, 0.0002119967, 2.832609e-06],
    ),
    "three donors with two replicates": (
        {"groups": cohorts.groups().assign(donor=[*"aabbcc"] * 2)},
        [3.041667, 1.643333, -2.471667], [3.881088e-15, 6.193522e-08, 2.108305e-12],
    ),
}  # fmt: skip


@pytest.mark.parametrize("design", DESIGNS)
def test_a_design_is_limmas(compare, design):
    arguments, log2fc, p = DESIGNS[design]
    found = compare(**arguments).table.set_index("name").loc[NAMES[:3]]
    assert found["log2fc"].tolist() == pytest.approx(log2fc, rel=1e-6)
    assert found["p"].tolist() == pytest.approx(p, rel=1e-6, abs=0)


def test_counts_with_covariates_give_deseq2s_changes(compare):
    found = compare(cohorts.counts(), GROUPS, covariates=["age", "sex"]).table.set_index("name")
    in_r = [2.764852, 1.61707, -2.653545]
    assert found.loc[NAMES[:3], "log2fc"].tolist() == pytest.approx(in_r, abs=0.001)


def test_replicates_counts_are_summed_and_said_to_be(compare):
    counts, groups = cohorts.counts(), cohorts.groups()
    found = compare(counts, groups.assign(donor=[*"aabbccddeeff"]))
    summed = counts.iloc[:, ::2] + counts.iloc[:, 1::2].to_numpy()
    assert found.table.equals(compare(summed, groups[::2].reset_index(drop=True)).table)
    assert any("12 samples pooled" in note for note in found.notes[: found.findings])


def test_a_sample_without_its_covariate_is_reported(compare):
    found = compare(groups=GROUPS.replace({"age": {61: "NA", 70: ">89"}}), covariates=["age"])
    assert fates(found) == {"T-1": "left out (no age)"}


@pytest.mark.parametrize(
    ("cause", "arguments"),
    [
        ("cannot be told apart from batch", {"groups": GROUPS.assign(batch=[*"aaaaaabbbccc"])}),
        ("too few to adjust", {"groups": GROUPS.assign(site=[*"abcdefaghijk"]), "batch": "site"}),
        ("no one column 'weight'", {"groups": GROUPS, "covariates": ["weight"]}),
        ("'old' is not a number", {"groups": GROUPS.replace({61: "old"}), "covariates": ["age"]}),
    ],
)
def test_an_impossible_design_is_refused(compare, cause, arguments):
    with pytest.raises(InputError, match=cause):
        compare(**arguments)


@pytest.mark.parametrize(
    ("case", "control", "is_clear"),
    [
        ("yes", "no", True),
        ("NO", "untreated", True),
        ("IPF", "healthy_donor", True),
        ("non-healthy", "healthy", True),
        ("NO", "air", False),
        ("untreated IPF", "Ctl", False),
        ("DMSO", "NT", False),
        ("mimic", "miR-NC", True),
        ("metastasis", "tumour", False),
        ("poor control", "good control", False),
        ("24", "0", False),
    ],
)
def test_the_controls_are_never_a_guess(compare, case, control, is_clear):
    groups = cohorts.groups().assign(group=[case] * 6 + [control] * 6)
    if not is_clear:
        with pytest.raises(InputError, match="Say which groups"):
            compare(groups=groups)
    found = compare(groups=groups, control=None if is_clear else control)
    assert row(found)["log2fc"] == pytest.approx(3.041667)
    assert found.title == f"Expression in {case} against {control}"


@pytest.mark.parametrize(
    "headings",
    [
        {},
        {
            "age": "age_at_index",
            "sex": "demographic.gender",
            "stage": "AJCC_PATHOLOGIC_TUMOR_STAGE",
        },
    ],
)
def test_cox_is_adjusted_for_age_sex_and_stage_as_in_r(follow, headings):
    matrix, clinical = cohorts.patients()
    clinical = clinical.rename(columns=headings)
    found = row(follow(matrix, clinical))
    assert found[["n", "hazard_ratio"]].tolist() == pytest.approx([80, 3.071457], rel=1e-6)
    in_r = [77, 1.365818, 0.633547, 2.944468, 0.4263659]
    assert found[ADJUSTED].tolist() == pytest.approx(in_r, rel=1e-5)
    in_r = [80, 3.163397, 1.727624, 5.792393, 0.0001903378]
    by_age = row(follow(matrix, clinical, covariates=["age"]))
    assert by_age[ADJUSTED].tolist() == pytest.approx(in_r, rel=1e-5)


def test_each_batch_is_split_at_its_own_median(follow):
    matrix, clinical = cohorts.patients()
    clinical["plate"] = [1, 2] * 40
    shifted = matrix + np.tile([0, 6], 40)
    plain, moved = (follow(values, clinical, batch="plate").table for values in (matrix, shifted))
    assert plain.equals(moved)
    assert row(follow(shifted, clinical))["p_logrank"] > 0.05 > plain["p_logrank"][0]


def test_an_absent_mirna_leaves_the_others_their_results(follow):
    found = follow(mirnas=["miR-21", "miR-7", "miR-155"])
    assert found.table["name"].tolist() == NAMES[:2]
    assert any("no row for 'miR-7'" in note for note in found.notes[: found.findings])
    with pytest.raises(UnknownNameError, match=r"'miR-7'.*'miR-9'"):
        follow(mirnas=["miR-7", "miR-9"])


def test_a_cohort_stands_in_for_files(offline, save):
    with pytest.raises(InputError, match="either a matrix and a clinical table, or"):
        studying.survival(offline, save("a"), save("b"), SurvivalOptions(["miR-21"], cohort="BRCA"))
    with pytest.raises(InputError, match="no cohort 'LUNG'"):
        studying.survival(offline, options=SurvivalOptions(["miR-21"], cohort="lung"))


@pytest.mark.slow
def test_a_cohort_on_two_sequencers_gives_rs_values(offline, data):
    """R: DESeq2 with `~ sequencer + group`, and a split at each sequencer's median."""
    found = cohort_statistics.by_mirna(offline, "STAD")
    changes = found.loc[["hsa-mir-21", "hsa-mir-139", "hsa-mir-196a"], "log2fc"]
    assert changes.tolist() == pytest.approx([1.815129, -2.221265, 4.702004], abs=1e-4)
    columns = ["n", "hazard_ratio", "p_logrank", "adjusted_hazard_ratio", "p_cox"]
    in_r = pytest.approx([430, 1.460955, 0.01528743, 1.348607, 0.06911384], rel=1e-5)
    assert found.loc["hsa-mir-100", columns].tolist() == in_r
    alone = studying.survival(offline, options=SurvivalOptions(["miR-100"], cohort="tcga-stad"))
    assert row(alone, "hsa-mir-100")[columns].tolist() == in_r
