"""Human miRNAs by miRBase, at gene level."""

from collections import defaultdict
from collections.abc import Iterator
from string import ascii_lowercase

import pandas as pd

from mirlink.core.names.mirna import parse
from mirlink.core.names.vocabulary import Entry, Vocabulary
from mirlink.loaders.downloads import DataFiles

_CLUSTER_GAP = 10_000
"""In bases, as miRBase defines a cluster."""
_FIRST_LATE_ACCESSION = "MI0007000"
"""From about here on, miRBase's entries came from deep sequencing, after the classic names."""


def build(data: DataFiles) -> Vocabulary:
    hairpins = pd.read_csv(data.path("mirbase/hairpins.tsv"), sep="\t").fillna("")
    hairpins["stem"] = hairpins["ID"].map(_stem)
    matures = pd.concat(
        hairpins[[f"Mature{n}_Acc", f"Mature{n}_ID", f"Mature{n}_Seq", "stem"]].set_axis(
            ["Accession", "ID", "Sequence", "stem"], axis="columns"
        )
        for n in (1, 2)
    ).query("Accession != ''")
    products = pd.concat([hairpins, matures])[["Accession", "ID", "stem"]].drop_duplicates()

    by_stem = products.groupby("stem")
    terms = pd.DataFrame({"name": by_stem["stem"].first(), "synonyms": by_stem["ID"].agg(list)})
    terms["accession"] = hairpins.groupby("stem")["Accession"].min()
    # The arm that miRBase met first is nearly always the dominant one.
    terms["sequence"] = matures.sort_values("Accession").groupby("stem")["Sequence"].first()
    described = matures.drop_duplicates(["stem", "ID"]).sort_values("Accession")
    described["text"] = described["ID"] + " " + described["Accession"] + " " + described["Sequence"]
    terms["matures"] = described.groupby("stem")["text"].agg("; ".join)
    terms["family"] = hairpins["Accession"].map(_families(data)).groupby(hairpins["stem"]).first()
    terms["clusters"] = _clusters(data)

    stems_of = products.groupby("Accession")["stem"].agg(set).to_dict()
    entries = [(str(accession), stem, 0) for accession in stems_of for stem in stems_of[accession]]
    retired: dict[str, set[str]] = defaultdict(set)
    for line in data.path("mirbase/aliases.txt").read_text().splitlines():
        accession, names = line.split("\t")
        for name in names.split(";") if accession in stems_of else ():
            retired[_stem(name)] |= stems_of[accession]
    entries += [(name, stem, 2) for name in retired for stem in retired[name]]
    entries += _family_entries(terms["accession"], retired)
    return Vocabulary.build("mirna", terms.fillna(""), entries)


def _family_entries(accessions: "pd.Series[str]", retired: dict[str, set[str]]) -> Iterator[Entry]:
    """A bare number means all of its lettered members, and so outranks a retired name.

    The exception is a miRNA that got its letter only when late siblings turned up: papers on
    miR-203 and miR-451 are about today's 203a and 451a.
    """
    members = defaultdict(list)
    for stem in accessions.index:
        members[stem.rstrip(ascii_lowercase)].append(stem)
    for bare, stems in members.items():
        siblings = accessions[[stem for stem in stems if stem not in retired.get(bare, ())]]
        renamed = retired.get(bare) and (siblings >= _FIRST_LATE_ACCESSION).all()
        if len(stems) > 1 and not renamed:
            yield from ((bare, stem, 1) for stem in stems)


def _stem(name: str) -> str:
    parts = parse(name)
    return parts.stems[0] if parts and len(parts.stems) == 1 else name.lower()


def _clusters(data: DataFiles) -> "pd.Series[str]":
    """For each stem, the genomic clusters of its loci, each named by its first hairpin."""
    columns = {0: "chromosome", 2: "feature", 3: "start", 8: "attributes"}
    loci = pd.read_csv(data.path("mirbase/hsa.gff3"), sep="\t", comment="#", header=None).rename(
        columns=columns
    )
    loci = loci[loci["feature"] == "miRNA_primary_transcript"].sort_values(["chromosome", "start"])
    names = loci["attributes"].str.extract("Name=([^;]+)", expand=False)
    near = loci.groupby("chromosome")["start"].diff() <= _CLUSTER_GAP
    return (
        names.mask(near)
        .ffill()
        .groupby(names.map(_stem))
        .agg(lambda found: " ".join(sorted({*found})))
    )


def _families(data: DataFiles) -> dict[str, str]:
    families, family = {}, ""
    for line in data.path("mirbase/miFam.dat").read_text().splitlines():
        match line.split():
            case ["ID", name]:
                family = name
            case ["MI", accession, _]:
                families[accession] = family
    return families
