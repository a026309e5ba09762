"""From the rows of an expression file to miRNAs, and from its values to one of three scales."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.messages import Parameter, counted
from mirlink.core.names import mirna
from mirlink.core.names.resolver import Resolution, Resolver, Status
from mirlink.core.names.text import fold, listing, tidy
from mirlink.studying.io import qpcr, scales
from mirlink.studying.io.expression_matrices import Matrix
from mirlink.studying.result import Draft
from mirlink.studying.stats.two_groups import per_million

_OWN_PRODUCT = re.compile(r"\*|#|star|^hp_")
"""Marks of a row that measures one product of its gene, though its arm is not known."""
_FLAG = re.compile(r" ?\(?\+\+\+.*|\|[\d.]+$")
"""NanoString's remarks on a probe, which are no part of its name."""
_SAME_READS = 0.05
"""Two rows of one mature miRNA whose counts differ by less than this share are the same reads."""


@dataclass(frozen=True)
class Measurements:
    values: pd.DataFrame
    """The levels, with a row for each `name` and a column for each sample."""
    rows: pd.DataFrame
    """What each `name` is: its `mirna`, `arm` and `members`."""
    scale: str
    """`counts`, `linear` or `log2`."""

    def levels(self) -> pd.DataFrame:
        """The values on a log2 scale on which samples compare."""
        if self.scale == "log2":
            return self.values
        if self.scale == "counts":
            return pd.DataFrame(np.log2(per_million(self.values) + 1))
        # Relative quantities can lie far below 1, where adding 1 would flatten them.
        tenth = float(np.nanmedian(self.values[self.values > 0])) / 10
        offset = min(1, tenth) if tenth >= 1 or self.values.eq(0).any(axis=None) else 0
        return pd.DataFrame(np.log2(self.values + offset))

    def pooled(self, into: "pd.Series[str]") -> "Measurements":
        """Pool the samples by their value of `into`, summing counts and averaging other levels."""
        if self.scale == "counts":
            counts = self.values[into.index].T.groupby(into, sort=False).sum(skipna=False).T
            return Measurements(counts, self.rows, "counts")
        return Measurements(
            self.levels()[into.index].T.groupby(into, sort=False).mean().T, self.rows, "log2"
        )


def identify(names: Sequence[str], resolver: Resolver, path: Path, draft: Draft) -> pd.DataFrame:
    """By position, the rows that are human miRNAs: `mirna`, `arm`, `name` and `members`.

    The loci of a gene share its `name`. Arms are different molecules, and keep their own.
    `members` has the ids of the genes that a row measures: several for a merged probe, whose
    `mirna` joins them with slashes, and none for a name that is not resolved.
    """
    rows, fates = {}, []
    # Beside rows that name arms, `hsa-miR-21` is the old name of a strand, and not the gene.
    of_strands = any(resolver.resolve("mirna", written).arm for written in names)
    doubtful = set(resolver.renamed_paralogues(names))
    for position, written in enumerate(names):
        found = resolver.as_mature(written) if of_strands else resolver.resolve("mirna", written)
        members, parts = resolver.members(written, of_strands), mirna.parse(written)
        if found.candidates and written.startswith("hsa-mir-") and len(members) == 1:
            members = (found := resolver.as_hairpin(written),)  # TCGA's mir-151 is today's 151a.
        if written in doubtful:
            found = Resolution(Status.UNKNOWN, None, reason="lettered anew since MirGeneDB 2.0")
            members = ()
        genes = list(dict.fromkeys(gene for member in members for gene in _genes(member)))
        if (
            not genes
            and found.status is not Status.WITHDRAWN
            and not (parts and parts.species == "hsa")
        ):
            fates.append(f"left out ({'not a miRNA' if found.node else found.reason})")
            continue
        fates.append("" if genes else f"kept as written, though not resolved ({found.reason})")
        name = _name(written, found, members)
        rows[position] = ("/".join(genes) or found.node or name, found.arm or "", name, genes)
    if not rows:
        raise InputError(f"{path} has no human miRNA. It starts with {listing(names[:3])}.")
    draft.report_each("row", pd.Series(fates, list(names)))
    return pd.DataFrame(rows.values(), list(rows), ["mirna", "arm", "name", "members"])


def by_member(rows: pd.DataFrame) -> pd.DataFrame:
    """Repeat each row of `identify` for each gene that it measures, with that gene as `mirna`."""
    genes = rows["members"].explode()
    repeated = rows.loc[genes.index]
    return repeated.assign(mirna=np.where(genes.isna(), repeated["mirna"], genes))


def samples_of(matrix: Matrix, draft: Draft) -> "pd.Index[str]":
    """Say how the matrix was read, and give the samples in which anything was measured."""
    draft.notes += matrix.notes
    draft.report("column", matrix.annotations, "not read as samples")
    values = matrix.values
    # Among logarithms with both signs, a sample of zeros is the calibrator.
    empty = values.isna().all() if (values < 0).any(axis=None) else values.fillna(0).eq(0).all()
    draft.report("sample", values.columns[empty], "left out (nothing measured)")
    return values.columns[~empty]


def measure(
    matrix: Matrix,
    samples: Iterable[str],
    scale: str | None,
    references: Sequence[str],
    resolver: Resolver,
    path: Path,
    draft: Draft,
) -> Measurements:
    """One row for each miRNA in these samples. `references` normalise Ct values."""
    everything = matrix.values[list(samples)]
    rows = identify(everything.index.tolist(), resolver, path, draft)
    values = everything.iloc[rows.index]
    if values.fillna(0).eq(0).all(axis=None):
        raise InputError(f"{path} has no value but zeros for any human miRNA in these samples.")
    scale = scales.choose(values, matrix, scale, path, draft)
    if references and scale != "ct":
        raise InputError(
            Parameter("references"), f" is for raw Ct values, which {path} does not have."
        )
    if scale == "ct":
        values = qpcr.detected(values) - qpcr.baseline(everything, values, references, draft)
    if scale in ("ct", "dct"):
        values, scale = -values, "log2"
        draft.say("A lower Ct means more RNA, so −ΔCt is used as the log2 level.")

    copies = _copies(values, scale)
    draft.report("row", values.index[copies], "left out (a repeat of the same measurement)")
    rows, values = rows[~copies], values[~copies]
    merged = "averaged" if scale == "log2" else "summed"
    shared = rows["name"].duplicated(keep=False).to_numpy()
    draft.report("row", values.index[shared], f"{merged} with other loci or probes of one miRNA")
    groups = values.groupby(rows["name"].to_numpy())
    values = groups.mean() if scale == "log2" else groups.sum(skipna=False)
    if gaps := int(values.isna().sum().sum()):
        fate = f"with missing values ({gaps:,} in all)"
        draft.report("miRNA", values.index[values.isna().any(axis=1)], fate)
    if scale == "counts" and len(values) < scales.MANY_ROWS:
        draft.say(
            f"Sequencing depth is judged from only {counted(len(values), 'miRNA')}. "
            "Give the whole matrix, or normalised values with ",
            Parameter("scale", "linear"),
            ".",
        )
    about = rows.drop_duplicates("name").set_index("name").loc[values.index]
    return Measurements(values, about.rename_axis("name"), scale)


def _name(written: str, found: Resolution, members: Sequence[Resolution]) -> str:
    """A whole gene's id, or miRBase's name for a strand if the written one shows no arm."""
    name, parts = _FLAG.sub("", tidy(written)), mirna.parse(written)
    marked = _OWN_PRODUCT.search(fold(name))
    if len(members) == 1 and found.node and not found.arm and not marked:
        return found.node
    matures = [member.mature for member in members]
    is_plain = parts and (parts.arm or marked) and not mirna.mirgenedb_members(written)
    if is_plain or not matures or not all(matures):
        return name
    return "/".join(dict.fromkeys(map(str, matures)))


def _genes(member: Resolution) -> tuple[str, ...]:
    """The gene of a resolved name, or the genes that all make the strand of one accession."""
    if member.status is Status.RESOLVED:
        return (str(member.node),)
    return member.candidates if member.node is None else ()


def _copies(values: pd.DataFrame, scale: str) -> np.typing.NDArray[np.bool_]:
    """Which rows repeat an earlier one of the same name, as a row for each precursor does."""
    exact = values.rename_axis("row").reset_index(allow_duplicates=True).duplicated().to_numpy()
    if scale == "log2":
        return exact
    first = values.groupby(level=0).transform("first").to_numpy()
    distance = np.nansum(np.abs(values.to_numpy() - first), axis=1)
    alike = distance < _SAME_READS * np.nansum(first, axis=1)
    return np.asarray(exact | (values.index.duplicated() & alike))
