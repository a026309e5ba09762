"""Which samples are cases, which are controls, and whether they are paired."""

import re
from dataclasses import dataclass

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.messages import counted
from mirlink.core.names.text import fold, listing
from mirlink.studying.io import sample_names
from mirlink.studying.io.measurements import one_for_each
from mirlink.studying.io.sample_sheets import Sheet
from mirlink.studying.result import Draft
from mirlink.studying.stats.two_groups import MIN_GROUP

_CONTROL = re.compile(
    r"(.*\W)?(normal|control|ctrl|healthy|benign|adjacent|untreated|vehicle|mock|baseline)s?(\W.*)?"
    r"|non\W?(tumou?r|cancer|malignant|disease).*|wt|wild\W?type|hc|0|no|false"
)
_CASE = re.compile(r"(primary )?(case|tumou?r|cancer|disease|diseased|patient|treated)s?")


@dataclass(frozen=True)
class Design:
    samples: pd.DataFrame
    """By sample: `case` and, if they are paired, `patient`."""
    case: str
    control: str


def from_barcodes(names: "pd.Index[str]", draft: Draft) -> pd.DataFrame:
    """`group` and `patient`, for TCGA's primary tumours and normal tissue."""
    codes = {
        name: code for name in names if (code := sample_names.barcode(name)) and code.sample_type
    }
    if not codes:
        raise InputError(
            f"The samples ({listing(names, 3)}) are not TCGA barcodes, which would give groups. "
            "Give a table of sample and group with --groups."
        )
    groups = dict.fromkeys(sample_names.PRIMARY, "primary tumour") | {sample_names.NORMAL: "normal"}
    rows = {
        name: (groups[code.sample_type], code.patient)
        for name, code in codes.items()
        if code.sample_type in groups
    }
    fate = "left out (by barcode, neither a primary tumour nor normal tissue)"
    draft.report("sample", names.difference(list(rows)), fate)
    return pd.DataFrame(rows.values(), list(rows), ["group", "patient"])


def from_sheet(names: "pd.Index[str]", sheet: Sheet, draft: Draft) -> pd.DataFrame:
    draft.say(f"The groups are read from {' and the patients from '.join(sheet.columns)}.")
    table = sheet.values.dropna(subset="group").map(fold, na_action="ignore")
    table = table.reset_index().drop_duplicates().set_index("sample")
    if table.index.has_duplicates:
        torn = listing(table.index[table.index.duplicated()].unique())
        raise InputError(f"The table of groups says two things of {torn}. Keep one row for each.")
    draft.report("sample", sheet.strangers, "of the table of groups not in the matrix")
    draft.report("sample", names.difference(table.index), "left out (no group given)")
    if "patient" not in table:
        codes = [sample_names.barcode(name) for name in table.index]
        table["patient"] = [code and code.patient for code in codes]
    return table


def contrast(
    table: pd.DataFrame, case: str | None, control: str | None, paired: bool | None, draft: Draft
) -> Design:
    """From each sample's `group` and `patient`. By default it is paired if every sample is."""
    case, control = _sides(table["group"], case, control)
    compared = table["group"].isin([case, control])
    draft.report("sample", table.index[~compared], "left out (in another group)")
    table = table.loc[one_for_each(table[compared], draft)]
    twice = table["patient"].notna() & table["patient"].duplicated(keep=False)
    if paired or (paired is None and twice.all()):
        if twice.sum() < 2 * MIN_GROUP:
            raise InputError(
                f"A paired test needs {MIN_GROUP} patients or more with a sample in each group, "
                "by their barcodes or by a column `patient` in the table of groups."
            )
        draft.report("sample", table.index[~twice], "left out (not in a pair)")
        table = table[twice]
    else:
        if twice.any():
            draft.say(
                f"{counted(twice.sum() // 2, 'patient')} gave a sample to each group. All samples "
                "count as independent; --paired tests the pairs alone."
            )
        table = table.drop(columns="patient")
    for group in (case, control):
        if (size := (table["group"] == group).sum()) < MIN_GROUP:
            raise InputError(
                f"The group {group!r} has {counted(size, 'sample')}, and a test needs {MIN_GROUP}."
            )
    return Design(table.assign(case=table["group"] == case).drop(columns="group"), case, control)


def _sides(groups: "pd.Series[str]", case: str | None, control: str | None) -> tuple[str, str]:
    sizes = groups.value_counts().sort_index()
    held = listing((f"{group} ({size})" for group, size in sizes.items()), 10) or "none"
    case, control = (name and fold(name) for name in (case, control))
    if len(sizes) < 2:
        raise InputError(f"A comparison needs two groups, and the samples have: {held}.")
    for name in (case, control):
        if name and name not in sizes:
            raise InputError(f"No sample is in the group {name!r}. The groups are: {held}.")

    def only(pattern: re.Pattern[str] | None, other: str | None) -> str | None:
        found = [g for g in sizes.index if g != other and (not pattern or pattern.fullmatch(g))]
        return found[0] if len(found) == 1 else None

    control = control or only(_CONTROL, case)
    case = case or (only(None, control) if control else only(_CASE, None))
    control = control or (case and only(None, case))
    if not case or not control or case == control:
        raise InputError(f"Say which groups to compare, with --case and --control, of: {held}.")
    return case, control
