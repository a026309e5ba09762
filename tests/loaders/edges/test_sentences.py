"""A sentence gives a strand or an effect only where it is plain."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlink.loaders.edges import sentences


@pytest.mark.parametrize(
    ("name", "sentence", "strand"),
    [
        ("hsa-mir-21", "Serum miR-21-3p and miR-155-5p rose.", "hsa-mir-21-3p"),
        ("hsa-mir-21", "MicroRNA\u201121\u20115p (miR-21) rose.", "hsa-mir-21-5p"),
        ("hsa-mir-16-1", "hsa-miR-16-1-3p fell.", "hsa-mir-16-1-3p"),
        ("hsa-let-7a", "Let-7a-5p fell, and miR-7a-3p rose.", "hsa-let-7a-5p"),
        ("hsa-mir-21", "miR-21* rose.", "hsa-mir-21*"),
        ("hsa-mir-21", "miR-21 and miR-21* rose.", None),
        ("hsa-mir-21", "miR-21-5p rose and miR-21-3p fell.", None),
        ("hsa-mir-21", "miR-21-5p/3p rose.", None),
        ("hsa-mir-21", "miR-21-5p and -3p rose.", None),
        ("hsa-mir-21", "miR-210-3p and miR-121-5p rose.", None),
        ("hsa-mir-29a", "miR-29b-3p rose.", None),
        ("hsa-mir-21-5p", "miR-21-3p rose.", None),
    ],
)
def test_strand(name, sentence, strand):
    assert sentences.strand(name, sentence) == strand


@pytest.mark.parametrize(
    ("disease", "sentence", "effect"),
    [
        ("Glioma", "miR-21 induces apoptosis of U87 cells.", "suppresses"),
        ("Glioma", "We found that miR-21 acts as an oncogene.", "promotes"),
        ("Glioma", "miR-21 is low in tumours and inhibits their growth.", "suppresses"),
        ("Glioma", "The anti-miR-21 inhibitor reduced cell migration.", "promotes"),
        ("Heart Failure", "miR-21 protects the heart.", "suppresses"),
        ("Heart Failure", "Loss of miR-21 attenuated cardiac fibrosis.", "promotes"),
        ("Heart Failure", "miR-21 promotes cardiomyocyte proliferation.", None),
        ("Glaucoma", "miR-21 promotes cell growth.", None),
        ("Glioma", "miR-21 protects cells from apoptosis.", None),
        ("Glioma", "H19 sponges miR-21 to promote invasion.", None),
        ("Glioma", "miR-210 promotes invasion.", None),
        ("Glioma", "miR-21 did not promote invasion.", None),
        ("Glioma", "miR-21 enhances growth inhibition by cisplatin.", None),
        ("Glioma", "miR-21 reduces the anti-invasive effect of the drug.", None),
        ("Glioma", "miR-21 inhibits growth, but miR-21 promotes invasion.", None),
    ],
)
def test_effect(disease, sentence, effect):
    assert sentences.effect("hsa-mir-21", disease, sentence) == effect


@given(
    st.sampled_from(
        [
            ("{}", 1),
            ("Overexpression of {}", 1),
            ("{} mimics", 1),
            ("Knockdown of {}", -1),
            ("{} inhibition", -1),
        ]
    ),
    st.sampled_from(["miR-21", "microRNA-21-5p", "hsa-miR-21", "MiR21"]),
    st.sampled_from(
        [("promotes", 1), ("markedly increased", 1), ("could inhibit", -1), ("reduced", -1)]
    ),
    st.sampled_from([("cell proliferation", 1), ("the invasion of glioma", 1), ("apoptosis", -1)]),
)
def test_the_signs_of_subject_verb_and_outcome_multiply(subject, name, verb, outcome):
    sentence = f"{subject[0].format(name)} {verb[0]} {outcome[0]} by targeting PTEN."
    expected = "promotes" if subject[1] * verb[1] * outcome[1] == 1 else "suppresses"
    assert sentences.effect("hsa-mir-21", "Glioma", sentence) == expected
