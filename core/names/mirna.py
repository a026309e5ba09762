"""The grammar of miRNA names."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from mirlink.core.names.text import fold

MIRGENEDB = "mirgenedb:"
"""Stands before the stem of a gene that is named as in MirGeneDB."""
HAIRPIN = "hairpin:"
"""Stands before the key of a name that a hairpin has or had."""

_PROBE_MARKS = re.compile(
    r"^(hp_|v\d+_)|(_[xs])?_(st|at)$|_v\d+(\.\d+)?$|-\d{6,7}$|(?<=[35]p)\.\d$"  # arrays, TargetScan
    r"|[-_](\d{6}_)?(mir|pre|pri)$|\.snp[a-z]$"  # TaqMan, MirGeneDB, miRge
    r"|( ?\(\+\+\+[^()]*\)| ?\+\+\+)?(\|[\d.]+)?$"  # NanoString
)
_NAME = re.compile(
    r"""(?:(?:human|pre|pri)-)?
    (?:(?P<species>(?!mir|let)[a-z]{3}|mouse|kshv|hcmv|hsv[12]|hiv1|mghv|sv40)-|hsa)?
    (?:(?:mirna|microrna|micro-rna|mirn|mir)-?(?P<let>let)?|(?P<bare_let>let))-?
    (?P<rest>.+)""",
    re.VERBOSE,
)
_MEMBER = re.compile(
    r"(?P<number>\d+)?(?:-?(?P<letter>(?!star)[a-z]{1,2}))?"
    r"(?:-?(?P<locus>1[01]|[1-9]))??(?:-?(?P<arm>[35]p))?(?:-?(?P<star>\*|#|star))?"
)
_JOINERS = re.compile(
    r"-?[/~+,;&|]+-?|(?:(?<=[\dp*])|(?<=\d[a-z]))-(?:and-)?(?=(?:hsa-)?(?:mir|let)-\d)"
)
_CLUSTER_JOINER = re.compile(r"-(?=(?:1[2-9]|[2-9]\d|\d{3})(?!\d*p))")
"""No miRNA has more than 11 loci, so a higher number is another miRNA, as in `miR-17-92`."""
_MIRGENEDB = re.compile(
    r"(?P<gene>hsa-(?:mir|let)-\d+(?P<paralogue>-[po]\d+(?:[a-z]\d*)?)?(?P<antisense>-as)?)"
    r"(?P<variant>-v\d)?(?:-(?P<arm>[35]p)\*?)?"
)
_ACCESSION = re.compile(r"(?<![a-z\d])mi(?:mat)?\d{7}(?!\d)")


class Member(NamedTuple):
    """One miRNA as a name writes it: `miR-16-1*` has the stem `hsa-mir-16`, locus 1 and a star."""

    stem: str
    locus: str = ""
    arm: str = ""
    star: bool = False

    @property
    def key(self) -> str:
        """The one spelling that all ways of writing this name share."""
        parts = "-".join(part for part in (self.stem, self.locus, self.arm) if part)
        return parts + ("*" if self.star and not self.arm else "")


@dataclass(frozen=True)
class MirnaName:
    species: str
    members: tuple[Member, ...]
    """A merged name has several, and an unreadable one has none."""
    is_group: bool = False
    """Whether it is called a family or a cluster."""

    @property
    def stems(self) -> tuple[str, ...]:
        """The members' gene-level names, such as `hsa-mir-21`, without repeats."""
        return tuple(dict.fromkeys(member.stem for member in self.members))

    @property
    def arm(self) -> str:
        """The arm that is spelled out for all members. The resolver knows that of `miR-21*` too."""
        arms = {member.arm for member in self.members}
        return arms.pop() if len(arms) == 1 else ""


def parse(name: str) -> MirnaName | None:
    """The parts of anything that is written like a miRNA's name, whether it exists or not."""
    text, is_group = re.subn(r"-(family|cluster)$", "", _hyphenated(name))
    first, *others = _JOINERS.split(text)
    whole = _NAME.fullmatch(first)
    if not whole:
        return None
    species = whole["species"] if whole["species"] not in (None, "has") else "hsa"
    kind = "let" if whole["let"] or whole["bare_let"] else "mir"

    members: list[Member] = []
    number = None
    for member in (*_CLUSTER_JOINER.split(whole["rest"]), *others):
        if repeated := _NAME.fullmatch(member):
            kind = "let" if repeated["let"] or repeated["bare_let"] else "mir"
            member = repeated["rest"]
        if members and member in ("3p", "5p"):
            members.append(members[-1]._replace(arm=member))
            continue
        parts = _MEMBER.fullmatch(member)
        number = parts and (parts["number"] or number)
        if not parts or not number:
            looks_like_one = whole["species"] or number or member[:1].isdigit()
            return MirnaName(species, ()) if looks_like_one else None
        gene, arm = f"{species}-{kind}-{number}", parts["arm"] or ""
        if not parts["number"]:  # The last arm of `miR-29a/b-3p` stands for all the letters.
            members = [
                other._replace(arm=other.arm or arm) if other.stem[:-1] == gene else other
                for other in members
            ]
        stem = gene + (parts["letter"] or "")
        members.append(Member(stem, parts["locus"] or "", arm, bool(parts["star"])))
    return MirnaName(species, tuple(members), bool(is_group))


def accessions(name: str) -> list[str]:
    """The miRBase accessions that stand in a text, such as `MIMAT0000076_st`, in lower case."""
    return _ACCESSION.findall(fold(name))


def mirgenedb_members(name: str) -> list[Member]:
    """The genes of a name in MirGeneDB's form, such as `Hsa-Mir-8-P1a_3p`.

    Its numbers are those of families, so miRBase's grammar must not read them: that one is
    miR-200a.
    """
    found = [_MIRGENEDB.fullmatch(part) for part in _JOINERS.split(_hyphenated(name))]
    genes = [gene for gene in found if gene]
    marked = any(gene["paralogue"] or gene["antisense"] or gene["variant"] for gene in genes)
    if not (marked or name.startswith(("Hsa-Mir-", "Hsa-Let-"))) or len(genes) < len(found):
        return []
    return [Member(MIRGENEDB + gene["gene"], arm=gene["arm"] or "") for gene in genes]


def _hyphenated(name: str) -> str:
    return re.sub(r"[ _.-]+", "-", _PROBE_MARKS.sub("", fold(name))).strip("-")
