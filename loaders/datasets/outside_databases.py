"""The databases that predictions are checked against.

`human` loads them too, so each is independent of a model only if the model's graph lacks it.
"""

from dataclasses import dataclass, replace

from mirlink.loaders.datasets import releases
from mirlink.loaders.datasets.releases import ProviderRelease
from mirlink.loaders.downloads import DataFiles
from mirlink.loaders.edges.claims import Claims


@dataclass(frozen=True)
class Source:
    title: str
    release: ProviderRelease
    gap: str = ""
    """What the copy lacks of the pairs that HMDD has."""


SOURCES = {
    "dbdemc": Source(
        "dbDEMC",
        releases.DBDEMC_SELECTION,
        gap="This copy of dbDEMC is a selection that, for many cancers, lacks most pairs that HMDD "
        "had early on, so it confirms too few of the known miRNAs.",
    ),
    "mircancer": Source("miRCancer", releases.MIRCANCER),
    "mir2disease": Source("miR2Disease", releases.MIR2DISEASE),
}
"""The outside databases, by the name that each has as a source of the graph."""


def claims(source: Source, data: DataFiles) -> Claims:
    """The database's rows, under its title."""
    found = source.release.claims(data)
    return replace(found, origin=found.origin._replace(source=source.title))
