"""What every question about a disease's candidates starts from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from mirlink.core.errors import DownloadError, NotReadyError
from mirlink.core.names.text import listing
from mirlink.core.node import Node
from mirlink.core.schema import IS_A
from mirlink.cypher import subgraphs
from mirlink.studying.bench.disease_tree import DiseaseTree
from mirlink.studying.result import Draft
from mirlink.workspace import Workspace


@dataclass(frozen=True)
class Inquiry:
    workspace: Workspace
    disease: Node
    draft: Draft
    """Collects the notes, figures and tables of evidence."""
    methods: list[str] = field(default_factory=list)
    """The sentences of the methods paragraph, one or more for each question that was answered."""

    @cached_property
    def term(self) -> str:
        """The disease's id in the vocabulary, which is the node's unless names are as published."""
        return self.workspace.resolver.resolve("disease", self.disease.id).node or self.disease.id

    @cached_property
    def tree(self) -> DiseaseTree:
        """The graph's tree of diseases or, if it has none, the vocabulary's."""
        vocabulary = self.workspace.resolver.vocabulary("disease")
        links = self.workspace.database.read(lambda t: subgraphs.edges(t, IS_A))[["head", "tail"]]
        if links.empty:
            links = vocabulary.terms["parents"].explode().dropna().reset_index()
        return DiseaseTree(links.to_numpy(object).tolist(), vocabulary.names)

    def warn(self, warning: str, strands: "pd.Series[str]") -> None:
        """Add a note that names these strands, if any of them is not missing."""
        if strands.notna().any():
            self.draft.say(f"{warning}: {listing(strands.dropna(), 20)}.")

    @contextmanager
    def if_possible(self, what: str) -> Iterator[None]:
        """Turn a failed download or a missing extra into a note, so that the rest is answered."""
        try:
            yield
        except (DownloadError, NotReadyError) as error:
            self.draft.say(f"This shortlist has no {what}. ", error.message)
