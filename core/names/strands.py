"""The mature strands of human miRNAs, and which of them a name means."""

from collections import defaultdict
from typing import NamedTuple

from mirlink.core.names.mirna import Member
from mirlink.core.names.vocabulary import Vocabulary

_OTHER_ARM = {"5p": "3p", "3p": "5p"}


class Strand(NamedTuple):
    """A mature miRNA of one gene."""

    mirna: str
    """The gene's id, such as `hsa-mir-21`."""
    arm: str
    mature: str
    """miRBase's name, such as `hsa-miR-21-5p`."""


class Strands:
    """Looks up the `mature` vocabulary, whose entries are the `Member.key`s of miRBase's names."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        table = vocabulary.terms.explode("mirna").rename(columns={"name": "mature"})
        self.table = table.astype({"mirna": "str"}).reset_index(drop=True)
        self._by_name: dict[str, list[Strand]] = defaultdict(list)
        self._by_gene: dict[str, list[Strand]] = defaultdict(list)
        for strand in map(Strand._make, self.table[list(Strand._fields)].to_numpy(object)):
            self._by_name[strand.mature].append(strand)
            self._by_gene[strand.mirna].append(strand)

    def named(self, member: Member) -> list[Strand]:
        """The strands that have or had this name or accession, with or without its locus."""
        names = self._vocabulary.match(member.key)
        if not names and (member.arm or member.star):
            names = self._vocabulary.match(member._replace(locus="").key)
        return [strand for name in names for strand in self._by_name[name]]

    def arm_of(self, member: Member) -> str | None:
        """The arm of the strand that has or had this name, or None if that is not one arm."""
        if member.arm:
            return member.arm
        arms = {strand.arm for strand in self.named(member)}
        if not arms and member.star:
            arms = {_OTHER_ARM[strand.arm] for strand in self.named(Member(member.stem))}
        return arms.pop() if len(arms) == 1 else None

    def mature_of(self, member: Member, gene: str, arm: str) -> str | None:
        """miRBase's name for a gene's arm. Where its loci differ, the member must say which."""
        on_arm = [strand for strand in self._by_gene.get(gene, []) if strand.arm == arm]
        fitting = [strand for strand in self.named(member) if strand in on_arm] or on_arm
        return fitting[0].mature if len(fitting) == 1 else None
