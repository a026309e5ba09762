"""The outside databases that predictions are checked against. They are never loaded."""

import re
from dataclasses import dataclass

from mirlink.core.reports import Origin
from mirlink.core.schema import MIRNA_DISEASE
from mirlink.loaders.downloads import DataFiles
from mirlink.loaders.edges.claims import Claim, Claims
from mirlink.loaders.tables import reader


@dataclass(frozen=True)
class Source:
    """A table whose columns are the miRNA, the disease and, if there is a third, the change."""

    title: str
    file: str
    sheet: str | None = None
    has_header: bool = True
    gap: str = ""
    """What the copy lacks of the pairs that HMDD has."""


SOURCES = {
    "dbdemc": Source(
        "dbDEMC",
        "validation/dbDEMC_pairs.txt",
        gap="This copy of dbDEMC is a selection that, for many cancers, lacks most pairs that HMDD "
        "had early on, so it confirms too few of the known miRNAs.",
    ),
    "mircancer": Source("miRCancer", "validation/miRCancerJune2020.txt"),
    "mir2disease": Source("miR2Disease", "validation/miR2Disease.xlsx", "All Entries", False),
}

_OTHER_NAME = re.compile(r" *\(.*\)$")
"""In these sources a bracket holds only another name, as in `gastric cancer (stomach cancer)`."""


def claims(source: Source, data: DataFiles) -> Claims:
    table = reader.read(data.path(source.file), source.sheet)
    rows = [
        Claim(
            row.line,
            row.cell(0),
            _OTHER_NAME.sub("", row.cell(1)),
            skip="reported as unchanged" if row.cell(2) == "normal" else "",
        )
        for row in table.rows[source.has_header :]
    ]
    return Claims(Origin(source.title, MIRNA_DISEASE, str(table.path)), rows)
