"""Studies of the small seeded cohort, with any of its files replaced."""

from functools import partial

import pytest

from mirlink import studying
from mirlink.studying import ExpressionOptions, SurvivalOptions

from support import cohorts


@pytest.fixture
def save(tmp_path):
    return partial(cohorts.save, tmp_path)


@pytest.fixture
def compare(offline, data, save):
    def run(matrix=None, groups=None, **options):
        matrix = cohorts.intensities() if matrix is None else matrix
        groups = cohorts.groups() if groups is None else groups
        return studying.expression(
            offline, save(matrix), save(groups), ExpressionOptions(**options)
        )

    return run


@pytest.fixture
def follow(offline, data, save):
    def run(matrix=None, clinical=None, mirnas=("miR-21",), **options):
        matrix = cohorts.intensities() if matrix is None else matrix
        clinical = cohorts.clinical() if clinical is None else clinical
        options = SurvivalOptions(mirnas, **options)
        return studying.survival(offline, save(matrix), save(clinical), options)

    return run
