"""The grammar of miRNA names."""

import re
from dataclasses import dataclass

from mirlink.core.names.text import fold

_PROBE_MARKS = re.compile(
    r"^(hp_|v\d+_)|(_[xs])?_(st|at)$|_v\d+(\.\d+)?$|-\d{6,7}$|(?<=[35]p)\.\d$"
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
    r"(?:-?(?P<locus>1[01]|[1-9]))??(?:-?(?P<arm>[35]p))?(?:-?(?:\*|#|star))?"
)
_JOINERS = re.compile(
    r"-?[/~+,;&]+-?|(?<=[\dp])-(?:and-)?(?=(?:hsa-)?(?:mir|let)-\d)|(?<=\d[a-z])-(?:and-)?(?=(?:hsa-)?(?:mir|let)-\d)"
)

_CLUSTER_JOINER = re.compile(r"-(?=(?:1[2-9]|[2-9]\d|\d{3})(?!\d*p))")
"""No miRNA has more than 11 loci, so a higher number is another miRNA, as in `miR-17-92`."""


@dataclass(frozen=True)
class MirnaName:
    species: str
    stems: tuple[str, ...]
    """Gene-level, such as `hsa-mir-21`. A merged name has several, an unreadable one none."""
    arm: str = ""
    is_group: bool = False
    """Whether it is called a family or a cluster."""


def parse(name: str) -> MirnaName | None:
    """The parts of anything that is written like a miRNA's name, whether it exists or not."""
    text = re.sub(r"[ _.-]+", "-", _PROBE_MARKS.sub("", fold(name))).strip("-")
    text, is_group = re.subn(r"-(family|cluster)$", "", text)
    first, *others = _JOINERS.split(text)
    whole = _NAME.fullmatch(first)
    if not whole:
        return None
    species = whole["species"] if whole["species"] not in (None, "has") else "hsa"
    kind = "let" if whole["let"] or whole["bare_let"] else "mir"
    members = [*_CLUSTER_JOINER.split(whole["rest"]), *others]

    stems: list[str] = []
    arms, number = set(), None
    for member in members:
        if repeated := _NAME.fullmatch(member):
            kind = "let" if repeated["let"] or repeated["bare_let"] else "mir"
            member = repeated["rest"]
        if stems and member in ("3p", "5p"):
            arms.add(member)
            continue
        parts = _MEMBER.fullmatch(member)
        number = parts and (parts["number"] or number)
        if not parts or not number:
            return (
                MirnaName(species, ())
                if whole["species"] or number or member[:1].isdigit()
                else None
            )
        stems.append(f"{species}-{kind}-{number}{parts['letter'] or ''}")
        arms.add(parts["arm"] or "")
    return MirnaName(
        species, tuple(dict.fromkeys(stems)), arms.pop() if len(arms) == 1 else "", bool(is_group)
    )
