"""The names of samples: TCGA's barcodes, and the ways in which one name is spelled in two files."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, takewhile
from typing import NamedTuple

from mirlink.core.names.text import fold

PRIMARY = (1, 3, 9)
"""TCGA's sample types for a primary tumour: solid, in blood and in marrow."""
NORMAL = 11
"""TCGA's sample type for normal solid tissue."""

_BARCODE = re.compile(r"(tcga-\w\w-\w{4})(?:-(\d\d)([a-z]?)(?:-.*)?)?")
_FILE = re.compile(r"(?i)/|\.(txt|[ct]sv|rcc|cel|[bs]am|f(ast)?q|gff3?|gz)$")


class Barcode(NamedTuple):
    patient: str
    sample_type: int | None
    vial: str


def barcode(name: str) -> Barcode | None:
    """The parts of a TCGA barcode of any length, or None for any other name."""
    parts = _BARCODE.fullmatch(_loose(name))
    if not parts:
        return None
    return Barcode(parts[1].upper(), int(parts[2]) if parts[2] else None, parts[3] or "")


class Matcher:
    """Finds the samples of a matrix that a cell of another table means."""

    def __init__(
        self, samples: Sequence[str], aliases: Mapping[str, str], by_patient: bool = False
    ) -> None:
        """`by_patient` lets any barcode of a patient mean all of that patient's samples."""
        self.samples, self._by_patient = samples, by_patient
        self._filed: dict[str | Barcode, list[str]] = defaultdict(list)
        self._by_alias: dict[str, list[str]] = defaultdict(list)
        for sample, stems in zip(samples, _stems(samples), strict=True):
            other = aliases.get(sample, "")
            for alias in {*stems, _loose(other), *_parts(sample), *_parts(other)} - {""}:
                self._by_alias[alias].append(sample)
            keys: set[str | Barcode] = {_loose(sample)}
            if code := barcode(sample):
                keys |= {code, code._replace(vial="")}
                if by_patient or code.sample_type in PRIMARY:
                    keys.add(Barcode(code.patient, None, ""))
            for key in keys:
                self._filed[key].append(sample)

    def find(self, cell: str) -> list[str]:
        code = barcode(cell)
        if code and self._by_patient:
            return self._filed.get(Barcode(code.patient, None, ""), [])
        alike = self._filed.get(_loose(cell), [])
        if len(alike) > 1:  # As `CD4+` and `CD4-` are, which only their own spelling tells apart.
            return [sample for sample in alike if sample == cell]
        if code:
            return alike or self._filed.get(code, [])
        by_alias = self._by_alias.get(_loose(cell), [])
        return alike or (by_alias if len(by_alias) == 1 else [])


def _stems(samples: Sequence[str]) -> list[set[str]]:
    """Each name without the words that all start or end with, as `_trimmed.bam` or ` Ct`."""
    words = [[word for word in _loose(sample).split("-") if word] for sample in samples]
    start, end = _shared(words), _shared([each[::-1] for each in words])
    stems = (
        {
            "-".join(each[first : len(each) - last])
            for first in range(start + 1)
            for last in range(end + 1)
        }
        for each in words
    )
    # A bare number would match a column of row numbers.
    return [{stem for stem in each if re.search("[a-z]", stem)} for each in stems]


def _parts(name: str) -> list[str]:
    """The parts of a file's name that may name its sample: words with a letter and a digit."""
    words = _loose(name).split("-") if _FILE.search(name) else []
    runs = ("-".join(words[start:end]) for start, end in combinations(range(len(words) + 1), 2))
    return [run for run in runs if re.search(r"\d", run) and re.search("[a-z]", run)]


def _shared(names: list[list[str]]) -> int:
    """How many words all these names start with."""
    return len([*takewhile(lambda words: len({*words}) == 1, zip(*names, strict=False))])


def _loose(name: str) -> str:
    """Without what R and spreadsheets change: punctuation, an X before digits, leading zeros."""
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]", "-", fold(name)))
