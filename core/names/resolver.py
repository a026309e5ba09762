"""The one resolver, behind every loader, command and search box."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from typing import Any

from mirlink.core.names import mirna
from mirlink.core.names.text import fold, tidy
from mirlink.core.names.vocabulary import Vocabulary

GENE_TYPES = ("mrna", "protein", "lncrna")

_REMEMBERED = 500_000
_MONTH = "(jan|feb|mar|mär|mrz|apr|may|mai|jun|jul|aug|sep|sept|oct|okt|nov|dec|dez)"
_DATE = re.compile(
    rf"\d\d?[-./ ]+{_MONTH}([-./ ]+\d+)?|{_MONTH}[-./ ]+\d\d(\d\d)?|(sep|mar)-\d"
    r"|(\d{4}-\d\d-\d\d|\d\d?[-./]\d\d?[-./]\d\d(\d\d)?)([ t][\d:]+)?"
)
_ABBREVIATED = re.compile(r"(?P<name>.+?) ?\((?P<short>[\w-]{2,8})\)")
_UNMAPPED_ID = re.compile(r"ensg\d{11}(\.\d+)?|[opq]\d[a-z\d]{3}\d")
"""Ensembl genes and UniProt, which the name tables lack."""
_MISSING = {"", "-", "--", ".", "?", "na", "n/a", "nan", "null", "none"}
_SPREADSHEET_ERROR = re.compile(r"#(n/a|name\?|ref!|value!|div/0!|num!|null!)")


class Status(StrEnum):
    RESOLVED = "resolved"
    AMBIGUOUS = "ambiguous"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Resolution:
    status: Status
    node: str | None
    """The id of the node that the name stands for in a graph, or None if it cannot have one.

    A miRNA family and a name that no vocabulary has are not resolved, but have nodes of their own.
    """
    candidates: tuple[str, ...] = ()
    reason: str = ""
    """Why it is not resolved."""


class Resolver:
    def __init__(
        self,
        vocabulary: Callable[[str], Vocabulary],
        overrides: Mapping[tuple[str, str], str] | None = None,
    ) -> None:
        """`overrides` holds the user's own mapping, from a type and a name to what it means."""
        self.vocabulary = cache(vocabulary)
        self.resolve = lru_cache(_REMEMBERED)(self._resolve)
        self._overrides = {(kind, fold(name)): to for (kind, name), to in (overrides or {}).items()}

    def overrides(self, kind: str, name: str) -> bool:
        return (kind, fold(name)) in self._overrides

    def properties(self, kind: str, name: str) -> dict[str, Any]:
        """The properties of the node that a name stands for."""
        found = self.resolve(kind, name)
        if found.status is Status.RESOLVED:
            return self.vocabulary(kind).properties(str(found.node)) | {"status": "resolved"}
        if found.status is Status.AMBIGUOUS:
            family = {"name": f"{found.node} family", "members": list(found.candidates)}
            return family | {"synonyms": [], "status": "family"}
        written = tidy(self._meant(kind, name))
        shown = found.node if kind == "mirna" and mirna.parse(written) else written
        return {"name": shown, "synonyms": [], "status": "unresolved"}

    def _meant(self, kind: str, name: str) -> str:
        return self._overrides.get((kind, fold(name)), name)

    def _resolve(self, kind: str, name: str) -> Resolution:
        name = self._meant(kind, name)
        if fault := flaw(name):
            return Resolution(Status.UNKNOWN, None, reason=fault)
        if kind == "mirna" and (parts := mirna.parse(name)):
            return self._mirna(name, parts)
        folded = fold(name)
        if ids := self.vocabulary(kind).match(folded) or self._with_abbreviation(kind, folded):
            return _outcome(ids)
        if re.match(r"(mmu|rno)[_-]circ|ens(mus|rno)[gtp]\d|nonmmu[gt]\d", folded):
            return Resolution(Status.UNKNOWN, None, reason="not human")
        if kind == "mirna" and re.fullmatch(r"mi(mat)?\d{7}", folded):
            return Resolution(Status.UNKNOWN, None, reason="not a current human miRBase accession")
        if kind in ("mrna", "protein") and _UNMAPPED_ID.fullmatch(folded):
            return Resolution(Status.UNKNOWN, None, reason="an id that needs its gene symbol")
        if re.fullmatch(r"[\d.,]+(e\+?\d+)?", folded):
            reason = "a number that is no known id; a spreadsheet may have made it of a name"
            return Resolution(Status.UNKNOWN, None, reason=reason)
        if kind in GENE_TYPES:
            return _own_node(
                re.sub(r"^((?:[NX][MR]_|ENS.|NONHSA.)\d+)\.\d+$", r"\1", folded.upper())
            )
        return _own_node(folded)

    def _with_abbreviation(self, kind: str, folded: str) -> list[str]:
        """`hepatocellular carcinoma (HCC)` counts only if the bracket says nothing new."""
        parts, vocabulary = _ABBREVIATED.fullmatch(folded), self.vocabulary(kind)
        if not parts:
            return []
        ids, initials = (
            vocabulary.match(parts["name"]),
            re.findall(r"\b\w", parts["name"].replace("'s", "")),
        )
        repeats = parts["short"] == "".join(initials) or set(ids) <= set(
            vocabulary.match(parts["short"])
        )
        return ids if repeats else []

    def _mirna(self, name: str, parts: mirna.MirnaName) -> Resolution:
        if parts.species != "hsa":
            return Resolution(Status.UNKNOWN, None, reason="not human")
        if not parts.stems:
            return Resolution(Status.UNKNOWN, None, reason="not readable as one miRNA")
        vocabulary = self.vocabulary("mirna")
        ids = [term for stem in parts.stems for term in vocabulary.match(stem) or [stem]]
        if len(parts.stems) > 1:
            return _outcome(list(dict.fromkeys(ids)))
        [stem] = parts.stems
        if parts.is_group and len(ids) == 1:
            return Resolution(Status.AMBIGUOUS, None, tuple(ids), "a group named after one member")
        if not vocabulary.match(stem):
            return _own_node(stem)
        if len(ids) > 1 and stem[-1].isdigit():
            return Resolution(Status.AMBIGUOUS, stem, tuple(ids), "a family of miRNAs")
        return _outcome(ids)


def flaw(name: str) -> str:
    """Why a cell cannot be anything's name, or an empty string."""
    folded = fold(name)
    if folded in _MISSING or _SPREADSHEET_ERROR.fullmatch(folded):
        return "no name"
    if _DATE.fullmatch(folded):
        return "a date, which a spreadsheet may have made of a symbol such as SEPT2 or MARCH1"
    return ""


def _outcome(ids: list[str]) -> Resolution:
    if len(ids) == 1:
        return Resolution(Status.RESOLVED, ids[0])
    return Resolution(Status.AMBIGUOUS, None, tuple(ids), "ambiguous")


def _own_node(key: str) -> Resolution:
    return Resolution(Status.UNKNOWN, key, reason="in no vocabulary")
