"""Human miRNAs by miRBase: genes, mature strands and withdrawn entries."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from string import ascii_lowercase

import pandas as pd
from rapidfuzz import fuzz

from mirlink.core.names.mirna import HAIRPIN, Member, mirgenedb_members, parse
from mirlink.core.names.vocabulary import Entry, Vocabulary
from mirlink.loaders.downloads import DataFiles

_CLUSTER_GAP = 10_000
"""In bases, as miRBase defines a cluster."""
_ORTHOLOGUE_SIMILARITY = 80
"""In percent of two strands' bases. Unrelated strands have about 60 in common."""
_FIRST_LATE_ACCESSION = "MI0007000"
"""From about here on, miRBase's entries came from deep sequencing, after the classic names."""


def genes(data: DataFiles) -> Vocabulary:
    """The genes by stem, such as `hsa-mir-21`. One stem stands for all the loci of a miRNA."""
    hairpins, strands = _hairpins(data), _strands(data)
    products = pd.concat([hairpins, strands])[["accession", "name", "stem"]].drop_duplicates()

    by_stem = products.groupby("stem")
    terms = pd.DataFrame({"name": by_stem["stem"].first(), "synonyms": by_stem["name"].agg(list)})
    terms["accession"] = hairpins.groupby("stem")["accession"].min()
    guides = strands[strands["guide"]]
    # Of two guides, the one that went by the gene's bare name is nearly always the dominant one.
    guides = guides.sort_values("had_bare_name", ascending=False, kind="stable")
    terms["sequence"] = guides.groupby("stem")["sequence"].first()
    terms["seeds"] = guides.drop_duplicates(["stem", "seed"]).groupby("stem")["seed"].agg(" ".join)
    described = strands.drop_duplicates(["stem", "name"]).set_index("stem")
    texts = described["name"] + " " + described["accession"] + " " + described["sequence"]
    terms["matures"] = texts.groupby("stem").agg("; ".join)
    terms["family"] = hairpins["accession"].map(_families(data)).groupby(hairpins["stem"]).first()
    terms["clusters"] = _clusters(data)

    entries = [(accession, stem, 0) for accession, _, stem in products.to_numpy(object)]
    stems_of: dict[str, set[str]] = defaultdict(set)
    retired: dict[str, set[str]] = defaultdict(set)
    for accession, stem, _ in entries:
        stems_of[accession].add(stem)
    for accession, names in _histories(data).items():
        for name in names:
            retired[name.stem] |= stems_of[accession]
            if not accession.startswith("MIMAT"):
                entries += [(HAIRPIN + name.key, stem, 2) for stem in stems_of[accession]]
    entries += [(name, stem, 2) for name in retired for stem in retired[name]]
    entries += _family_entries(terms["accession"], retired)
    entries += [
        (gene.stem, _member(hairpin).stem, 3)
        for name, hairpin in _mirgenedb(data)[["MirGeneDB_ID", "MiRBase_ID"]].to_numpy(object)
        for gene in mirgenedb_members(name)
    ]
    return Vocabulary.build("mirna", terms.fillna(""), entries)


def matures(data: DataFiles) -> Vocabulary:
    """The mature strands by miRBase's name. `core.names.strands` says how they are looked up."""
    by_name = _strands(data).groupby("name")
    terms = by_name[["arm", "name", "accession", "sequence", "seed"]].first().rename_axis(None)
    terms.insert(0, "mirna", by_name["stem"].agg(lambda stems: sorted({*stems})))
    terms[["guide", "in_mirgenedb"]] = by_name[["guide", "in_mirgenedb"]].any()
    terms["hairpins"] = by_name["hairpin"].agg(list)
    terms = terms.join(_in_mouse(data, terms["sequence"]))
    name_of = dict(zip(terms["accession"], terms["name"], strict=True))

    entries = [(accession, name, 0) for accession, name in name_of.items()]
    for accession, names in _histories(data).items():
        for name in names if accession in name_of else ():
            entries.append((name.key, name_of[accession], 2 if _gave_up(name, names) else 1))
            entries.append((name._replace(locus="").key, name_of[accession], 3))
    for arm in ("5p", "3p"):
        for gene, accession in _mirgenedb(data)[["MirGeneDB_ID", f"{arm} accession"]].to_numpy():
            keys = [member.key for member in mirgenedb_members(f"{gene}_{arm}")]
            entries += [(key, name_of[accession], 4) for key in keys if accession in name_of]
    return Vocabulary.build("mature", terms, entries)


def withdrawn(data: DataFiles) -> Vocabulary:
    """The miRNAs whose entries miRBase has removed, by their last stem."""
    current = {*_hairpins(data)["accession"], *_strands(data)["accession"]}
    entries = [
        (name, names[-1].stem, 1)
        for accession, names in _histories(data).items()
        if accession not in current
        for name in (accession, *(name.stem for name in names))
    ]
    stems = sorted({stem for _, stem, _ in entries})
    return Vocabulary.build("withdrawn", pd.DataFrame({"name": stems}, stems), entries)


def _hairpins(data: DataFiles) -> pd.DataFrame:
    table = pd.read_csv(data.path("mirbase/hairpins.tsv"), sep="\t")
    table = table.rename(columns={"Accession": "accession", "ID": "name", "Sequence": "precursor"})
    return table.assign(stem=[_member(name).stem for name in table["name"]])


def _strands(data: DataFiles) -> pd.DataFrame:
    """A row for each mature strand of each hairpin, in the order in which miRBase met them."""
    hairpins, of_hairpin = _hairpins(data), ["name", "stem", "precursor"]
    strands = pd.concat(
        hairpins[[f"Mature{n}_Acc", f"Mature{n}_ID", f"Mature{n}_Seq", *of_hairpin]].set_axis(
            ["accession", "name", "sequence", "hairpin", "stem", "precursor"], axis="columns"
        )
        for n in (1, 2)
    )
    strands = strands.dropna().rename_axis("locus").sort_values(["accession", "locus"])
    strands = strands.reset_index(drop=True)
    strands["arm"] = [
        _member(name).arm or _arm_in(hairpin, sequence)
        for name, sequence, hairpin in strands[["name", "sequence", "precursor"]].to_numpy(object)
    ]
    strands["seed"] = strands["sequence"].str[1:8]

    # A guide is a strand that went by the gene's bare name, or whose seed MirGeneDB gives.
    bare = [
        accession
        for accession, names in _histories(data).items()
        if any(not (name.arm or name.star or _gave_up(name, names)) for name in names)
    ]
    accepted = _mirgenedb(data)
    seeds = [_member(name).stem for name in accepted["MiRBase_ID"]] + accepted["Seed"]
    strands["had_bare_name"] = strands["accession"].isin(bare)
    strands["in_mirgenedb"] = strands["hairpin"].isin(accepted["MiRBase_ID"])
    guide = strands["had_bare_name"] | (strands["stem"] + strands["seed"]).isin(seeds)
    return strands.assign(guide=guide | ~guide.groupby(strands["stem"]).transform("any"))


def _arm_in(hairpin: str, strand: str) -> str:
    middle = hairpin.rindex(strand) + len(strand) / 2
    return "5p" if middle < len(hairpin) / 2 else "3p"


def _in_mouse(data: DataFiles, sequences: "pd.Series[str]") -> pd.DataFrame:
    """The `mouse` strand most like each human one, of the same number or bases 2 to 15.

    Names alone would mislead: hsa-miR-424-5p is mmu-miR-322-5p.
    """
    text = data.path("mirbase/mature.fa").read_text()
    mouse = dict(re.findall(r"^>(mmu-\S+).*\n(\w+)", text, re.MULTILINE))
    filed = defaultdict(list)
    for name, sequence in mouse.items():
        filed[_number(name)].append(name)
        filed[sequence[1:15]].append(name)
    closest = {}
    for name, sequence in zip(sequences.index, sequences, strict=True):
        scored = [
            (fuzz.ratio(sequence, mouse[other]), fuzz.ratio(name, other), other)
            for other in filed[_number(name)] + filed[sequence[1:15]]
        ]
        if scored and (best := max(scored))[0] >= _ORTHOLOGUE_SIMILARITY:
            closest[name] = (best[2], mouse[best[2]])
    return pd.DataFrame(closest.values(), list(closest), ["mouse", "mouse_sequence"])


def _number(name: str) -> str:
    return re.sub(r"^\D*(\d*).*", r"\1", name)


def _histories(data: DataFiles) -> dict[str, list[Member]]:
    """The names that each human accession has had, the oldest first."""
    lines = data.path("mirbase/aliases.txt").read_text().splitlines()
    rows = (line.split("\t") for line in lines if "\thsa-" in line)
    return {key: [_member(name) for name in names.split(";") if name] for key, names in rows}


def _gave_up(name: Member, history: list[Member]) -> bool:
    """Whether a strand passed a bare name on to the other one, and was marked with a star."""
    later = history[history.index(name) + 1 :]
    return not (name.arm or name.star) and any(other.star for other in later)


def _mirgenedb(data: DataFiles) -> pd.DataFrame:
    table = pd.read_csv(data.path("mirbase/MirGeneDB_to_miRBase.csv"), sep=";")
    return table.dropna(subset="MiRBase_ID")


def _family_entries(accessions: "pd.Series[str]", retired: dict[str, set[str]]) -> Iterator[Entry]:
    """A bare number means all of its lettered members, and so outranks a retired name.

    The exception is a miRNA that got its letter only when late siblings turned up: papers on
    miR-203 and miR-451 are about today's 203a and 451a.
    """
    members = defaultdict(list)
    for stem in accessions.index:
        members[stem.rstrip(ascii_lowercase)].append(stem)
    for bare, stems in members.items():
        siblings = (accessions[stem] for stem in stems if stem not in retired.get(bare, ()))
        renamed = retired.get(bare) and all(first >= _FIRST_LATE_ACCESSION for first in siblings)
        if len(stems) > 1 and not renamed:
            yield from ((bare, stem, 1) for stem in stems)


@cache
def _member(name: str) -> Member:
    parts = parse(name)
    return parts.members[0] if parts and len(parts.members) == 1 else Member(name.lower())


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
        .groupby(names.map(lambda name: _member(name).stem))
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
