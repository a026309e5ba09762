"""The node types and relations of the graph. Loaders, Cypher, PyG and the pages derive from it."""

from dataclasses import dataclass

from mirlink.core.errors import InputError

LABELS = {
    "mirna": "MiRNA",
    "disease": "Disease",
    "drug": "Drug",
    "mrna": "MRNA",
    "protein": "Protein",
    "lncrna": "LncRNA",
    "microbe": "Microbe",
    "circrna": "CircRNA",
}
"""Each node type's Neo4j label."""

_SPELLINGS = {"mirna": "miRNA", "mrna": "mRNA", "lncrna": "lncRNA", "circrna": "circRNA"}


def spelled(node_type: str) -> str:
    """A node type as it is written in a sentence."""
    return _SPELLINGS.get(node_type, node_type)


@dataclass(frozen=True, order=True)
class Relation:
    """A kind of edge, directed from its head type to its tail type."""

    name: str
    head: str
    tail: str

    @property
    def type(self) -> str:
        """The relationship type in Neo4j."""
        return self.name.upper().replace("-", "_")

    def other(self, node_type: str) -> str:
        """The type at the far end from this one."""
        return self.tail if node_type == self.head else self.head

    def __str__(self) -> str:
        return self.name


def between(head: str, tail: str) -> Relation:
    return Relation(f"{head}-{tail}", head, tail)


BIOLOGICAL = (
    between("circrna", "disease"),
    between("circrna", "mirna"),
    between("disease", "mrna"),
    between("disease", "microbe"),
    between("drug", "disease"),
    between("drug", "microbe"),
    between("drug", "mrna"),
    between("drug", "protein"),
    between("lncrna", "disease"),
    between("lncrna", "mirna"),
    between("lncrna", "mrna"),
    between("lncrna", "protein"),
    between("mirna", "drug"),
    between("mirna", "mrna"),
    between("mirna", "protein"),
    between("mrna", "protein"),
)
MIRNA_DISEASE = between("mirna", "disease")
CIRCRNA_DRUG = between("circrna", "drug")
IS_A = Relation("is-a", "disease", "disease")

RELATIONS = {r.name: r for r in (*BIOLOGICAL, MIRNA_DISEASE, CIRCRNA_DRUG, IS_A)}
TASKS = {r.name: r for r in (MIRNA_DISEASE, CIRCRNA_DRUG)}
"""The relations that models predict."""
TOP_FOR_TAIL, TOP_FOR_HEAD = 100, 20
"""How many of a disease's or drug's candidates are PREDICTED, and of a miRNA's or circRNA's."""


def relation_named(name: str) -> Relation:
    """The relation written `mirna-disease`, `MIRNA_DISEASE` or `disease-mirna`."""
    words = name.strip().lower().replace("_", "-").split("-")
    for spelling in ("-".join(words), "-".join(reversed(words))):
        if spelling in RELATIONS:
            return RELATIONS[spelling]
    raise InputError(f"There is no relation {name!r}. Choose from: {', '.join(RELATIONS)}.")


def task_named(name: str) -> Relation:
    if (relation := relation_named(name)) not in TASKS.values():
        raise InputError(f"No model predicts {relation}. Choose from: {', '.join(TASKS)}.")
    return relation


def node_type(name: str) -> str:
    if name.lower() not in LABELS:
        raise InputError(f"There is no node type {name!r}. Choose from: {', '.join(LABELS)}.")
    return name.lower()


def task_of(kind: str) -> Relation:
    """The predicted relation that nodes of this type take part in."""
    for task in TASKS.values():
        if kind in (task.head, task.tail):
            return task
    raise InputError(f"No model predicts links for a {spelled(kind)}.")
