"""Which mature strand do I order, what is its sequence, and does the mouse have the same?"""

import numpy as np
import pandas as pd

from mirlink.core.names.resolver import Resolver
from mirlink.studying.bench.inquiry import Inquiry
from mirlink.studying.bench.tissue import BARELY_EXPRESSED

_SECOND_ARM = 1 / 5
"""The other arm matters too if it has this share of a strand's reads, and at least `_COUNTABLE`."""
_COUNTABLE = 10
_ABSENT, _OTHER_SEED = "not in the mouse", "different seed"


def ranked(resolver: Resolver, levels: pd.DataFrame, tissue: str | None) -> pd.DataFrame:
    """Add `dominant`, `other_arm`, `same_sequence_as` and `same_in_mouse` to `Resolver.matures`.

    The levels in the tissue decide which of a gene's strands is dominant. Where the gene is absent
    there, or there is no tissue, the means over all tissues do. Where no atlas has the gene, its
    known guide strand is.
    """
    matures, guides = resolver.matures, resolver.vocabulary("mirna").terms["sequence"]
    genes, names = matures["mirna"], matures["mature"]
    here = names.map(levels[tissue]) if tissue in levels else pd.Series(np.nan, matures.index)
    present = here.groupby(genes).transform("max") >= BARELY_EXPRESSED
    table = matures.assign(level=here.where(present, names.map(levels.mean(axis=1))).fillna(0))
    table["usual"] = matures["sequence"] == genes.map(guides)
    table = table.sort_values(["level", "usual", "accession"], ascending=[False, False, True])

    alike = table.groupby("sequence")["mature"]
    first, last = alike.transform("first"), alike.transform("last")
    twin = first.mask(first == table["mature"], last).where(first != last)

    best = table.drop_duplicates(["mirna", "arm"]).set_index(["mirna", "arm"])
    opposite = table["arm"].map({"5p": "3p", "3p": "5p"})
    other = best.reindex(pd.MultiIndex.from_arrays([table["mirna"], opposite]))
    other = other.set_axis(table.index)
    # The reads of a sequence that two genes share may all be the other gene's.
    abundant = (other["level"] >= _SECOND_ARM * table["level"]) | twin.notna()
    sequences = table["sequence"].tolist(), table["mouse_sequence"].fillna("").tolist()
    return table.assign(
        dominant=~table["mirna"].duplicated(),
        other_arm=other["mature"].where(abundant & (other["level"] >= _COUNTABLE)),
        same_sequence_as=twin,
        same_in_mouse=list(map(_in_mouse, *sequences)),
    ).drop(columns=["level", "usual"])


def explain(inquiry: Inquiry, rows: pd.DataFrame) -> None:
    """Say how the strands were chosen, and name those that need care when they are ordered."""
    inquiry.methods.append(
        "Strands and their sequences were taken from miRBase 22 and checked against MirGeneDB 2.0. "
        "Unless an arm was named, the more abundant one was chosen."
    )
    names = rows["mature"]
    unlike = rows["same_in_mouse"].isin([_ABSENT, _OTHER_SEED])
    inquiry.warn("Both arms matter", names + " and " + rows["other_arm"])
    inquiry.warn("One sequence under two names", names + " and " + rows["same_sequence_as"])
    doubtful = ~rows["in_mirgenedb"].astype(bool)
    inquiry.warn("Not accepted by MirGeneDB, so perhaps no true miRNA", names[doubtful])
    inquiry.warn("Not in the mouse, or with another seed there", names[unlike])


def _in_mouse(human: str, mouse: str) -> str:
    if not mouse:
        return _ABSENT
    if human == mouse:
        return "identical"
    if human.startswith(mouse) or mouse.startswith(human):
        return "same but for its length"
    return "same seed" if human[1:8] == mouse[1:8] else _OTHER_SEED
