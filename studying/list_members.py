"""The miRNAs of a list and of the graph's links as one kind of thing: genes, or their strands."""

from collections.abc import Sequence

import pandas as pd

from mirlink.core.names.resolver import Resolution, Resolver
from mirlink.graph.lookup import MAX_TYPED_LENGTH
from mirlink.studying.result import Draft


class Units:
    """If a list names any arm, each strand counts alone. Otherwise a gene counts as a whole.

    A name or a report without an arm then means the gene's main strand, as it does in papers.
    """

    def __init__(
        self,
        resolver: Resolver,
        names: Sequence[str],
        links: pd.DataFrame,
        draft: Draft,
        by_arm: bool = True,
    ) -> None:
        """`links` have `mirna`, `arm` and `term`. Without `by_arm`, they are of whole genes."""
        self._resolver, self._draft, self._linked = resolver, draft, set(links["mirna"])
        names_arm = any(member.arm for name in names for member in self._members(name))
        self._by_arm = by_arm and names_arm
        if self._by_arm:
            strands, genes = resolver.matures, resolver.vocabulary("mirna").terms
            is_main = strands["sequence"] == strands["mirna"].map(genes["sequence"])
            strands = pd.concat([strands[is_main], strands[~is_main]])
            self._arms = strands.groupby("mirna")["arm"].unique().to_dict()
            unique = strands.drop_duplicates(["mirna", "arm"], keep=False)
            self._matures = unique.set_index(["mirna", "arm"])["mature"].to_dict()
            draft.say(
                "The list names arms, so each strand has its own links. "
                f"{(links['arm'] == '').mean():.0%} of the links are known only for the gene: they "
                "count for its main strand, and never for the other."
            )
        elif names_arm:
            draft.say("These links are known only for the gene, so both of its arms count as one.")
        units = list(map(self._unit, links["mirna"], links["arm"]))
        self.links = links[["term"]].assign(mirna=units).drop_duplicates()
        """Distinct pairs of `term` and `mirna`, which is a gene's id or a strand's name."""

    def listed(self, names: Sequence[str], kind: str, whole_genes: bool = False) -> set[str]:
        """What these names mean. With `whole_genes`, a name with no arm means both strands."""
        meant: set[str] = set()
        fates, doubtful = [], set(self._resolver.renamed_paralogues(names))
        for name in names:
            members = self._members(name)
            # A name that no vocabulary has is usable if the graph has links under it.
            usable = [m for m in members if m.node and (not m.reason or m.node in self._linked)]
            units = {
                self._unit(str(member.node), arm)
                for member in usable
                for arm in self._arms_of(member, whole_genes)
            }
            if name in doubtful:
                fates.append("left out (lettered anew since MirGeneDB 2.0)")
                continue
            if not units:
                fates.append(f"left out ({members[0].reason})")
            elif units <= meant:
                fates.append("counted once with an earlier name of the same miRNA")
            else:
                fates.append("counted as each of its miRNAs" * (len(usable) > 1))
            meant |= units
        self._draft.report_each(kind, pd.Series(fates, list(names), dtype="str"))
        return meant

    def _members(self, name: str) -> tuple[Resolution, ...]:
        return self._resolver.members(name[:MAX_TYPED_LENGTH])

    def _arms_of(self, member: Resolution, whole_genes: bool) -> Sequence[str]:
        if self._by_arm and whole_genes and not member.arm:
            return list(self._arms.get(member.node, [""]))
        return [member.arm or ""]

    def _unit(self, gene: str, arm: str) -> str:
        if not self._by_arm or gene not in self._arms:
            return gene
        arm = arm or self._arms[gene][0]
        return str(self._matures.get((gene, arm), f"{gene}-{arm}"))
