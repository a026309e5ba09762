"""A lncRNA that stands under several transcript ids counts once."""

from mirlink.core.reports import Origin
from mirlink.core.schema import RELATIONS
from mirlink.loaders.datasets import transcripts
from mirlink.loaders.edges.claims import Claim, Claims
from mirlink.loaders.edges.identify import identify

BINDING, DISEASES = RELATIONS["lncrna-mirna"], RELATIONS["lncrna-disease"]


def test_repeats_are_merged_where_beyond_doubt_and_else_skipped(resolver):
    many, few, others = range(9001, 9011), range(9021, 9024), range(9031, 9034)
    partners = {
        "H19": many,
        "nonhsat999001.1": many,
        "nonhsat999002.1": many[1:],
        "GAS5": few,
        "nonhsat999003.1": few,
        "nonhsat999004.1": others,
        "nonhsat999005.1": others,
    }
    binding = [Claim(1, name, f"miR-{n}") for name, numbers in partners.items() for n in numbers]
    diseases = [Claim(1, "nonhsat999001.1", "gout"), Claim(2, "nonhsat999003.1", "gout")]
    files = [
        Claims(Origin("zou", BINDING, ""), binding),
        Claims(Origin("zou", DISEASES, ""), diseases),
    ]

    parsed = identify(transcripts.counted_once(files, resolver), resolver)
    edges = parsed.contribution.graph().edges
    assert edges[BINDING]["head"].value_counts().to_dict() == {
        "H19": 10,
        "NONHSAT999002": 9,
        "GAS5": 3,
        "NONHSAT999004": 3,
    }
    assert set(edges[DISEASES]["head"]) == {"H19", "NONHSAT999003"}
    assert parsed.report.loc[0, ["loaded", "duplicates", "skipped"]].tolist() == [25, 10, 6]
