"""Diseases by MeSH descriptor, else by Disease Ontology term.

The tiers, best first: MeSH's names, mirlink's own synonyms, the ontology's names, its synonyms,
and HMDD's mapping.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.resources import files

import pandas as pd

from mirlink.core.names.keys import keys
from mirlink.core.names.vocabulary import Entry, Vocabulary
from mirlink.loaders.downloads import DataFiles
from mirlink.loaders.vocabularies import ontology

_OWN, _ONTOLOGY_NAME, _ONTOLOGY_SYNONYM, _HMDD = 1, 2, 3, 4

# The MeSH table lacks mental disorders. The ontology supplies most of their ids, but not these.
_MORE_DESCRIPTORS = {
    "D000067877": "Autism Spectrum Disorder",
    "D001289": "Attention Deficit Disorder with Hyperactivity",
    "D001523": "Mental Disorders",
    "D003865": "Depressive Disorder, Major",
    "D003866": "Depressive Disorder",
    "D011618": "Psychotic Disorders",
    "D060825": "Cognitive Dysfunction",
}

# HMDD or the ontology files each of these under another disease or a narrower one.
_MISFILED = {
    keys("disease", name)[-1]
    for name in (
        "Carcinoma, Skin",
        "Carcinoma, Supraglottic",
        "Endometrial Adenocarcinoma",
        "Glomerulosclerosis",
        "Hemoglobin Diseases",
        "Hypogonadotropic Hypogonadism",
        "Hypohidrotic Ectodermal Dysplasia",
        "Idiopathic Pulmonary Hypertension",
        "Intestinal Schistosomiasis",
        "Kidney Injury",
        "Liver Injury",
        "Myeloid Neoplasm",
        "Pleural Mesothelioma",
    )
}


def build(data: DataFiles) -> Vocabulary:
    mesh = pd.read_csv(data.path("diseases/mesh_diseases.tsv"), sep="\t", index_col="ID").fillna("")
    names = mesh["Disease Name"].to_dict() | _MORE_DESCRIPTORS
    descriptions = mesh["MeSH Scope Note"].str.strip().to_dict()
    own = list(_own_entries({name: str(descriptor) for descriptor, name in names.items()}))
    by_mesh = Vocabulary.build("disease", pd.DataFrame({"name": names}), own)

    terms = ontology.read(data)
    same = _equivalents(terms, by_mesh)
    parents = defaultdict(set)
    tree = pd.read_csv(data.path("diseases/mesh_tree.tsv"), sep="\t")
    for first, second, first_place, second_place in tree.itertuples(index=False):
        child, parent = (first, second) if len(first_place) > len(second_place) else (second, first)
        parents[child].add(parent)

    entries = [*own, *_hmdd_entries(data, by_mesh)]
    for term in terms.values():
        target = same[term.id]
        names.setdefault(target, term.name)
        descriptions.setdefault(target, term.definition)
        entries += _ontology_entries(term, target)
        if target not in mesh.index:
            parents[target].update(same[parent] for parent in term.parents if parent in same)

    table = pd.DataFrame({"name": names, "description": descriptions}).fillna("")
    table["parents"] = [sorted(parents[term] - {term}) for term in table.index]
    vocabulary = Vocabulary.build("disease", table, entries)
    synonyms = defaultdict(set)
    for name, target, _ in entries:
        if vocabulary.match(name) == [target] and name.lower() != names[target].lower():
            synonyms[target].add(name)
    table["synonyms"] = [sorted(synonyms[term]) for term in table.index]
    return Vocabulary("disease", table, vocabulary.index)


def own_subtypes() -> list[tuple[str, str]]:
    """Names that no vocabulary has, each with a disease that it is a kind of."""
    return _listed("disease_subtypes.tsv")


def _own_entries(descriptors: dict[str, str]) -> Iterator[Entry]:
    for name, term in _listed("disease_synonyms.tsv"):
        yield name, term if term.startswith("DOID:") else descriptors[term], _OWN


def _listed(table: str) -> list[tuple[str, str]]:
    _, *lines = files(__package__).joinpath(table).read_text().splitlines()
    rows = (line.split("\t") for line in lines)
    return [(name, disease) for disease, names in rows for name in names.split("; ")]


def _equivalents(terms: dict[str, ontology.Term], by_mesh: Vocabulary) -> dict[str, str]:
    """The id of each ontology term's node: a descriptor that means the same, else its own id.

    The ontology often refers a subtype to a broader descriptor. So a reference counts only if no
    term bears the descriptor's own name, and either a synonym confirms it or it has no rival.
    """
    named = {
        term.id: found[0] for term in terms.values() if len(found := by_mesh.match(term.name)) == 1
    }
    taken = set(named.values())
    claims = Counter(descriptor for term in terms.values() for descriptor in term.descriptors)

    def equivalent(term: ontology.Term) -> str:
        free = [d for d in term.descriptors if d not in taken and not _misfiled(term.name)]
        aliased = {descriptor for name in term.synonyms for descriptor in by_mesh.match(name)}
        unrivalled = [d for d in free if claims[d] == 1 and len(term.descriptors) == 1]
        fitting = [descriptor for descriptor in free if descriptor in aliased] or unrivalled
        return fitting[0] if len(fitting) == 1 else term.id

    return {term.id: named.get(term.id) or equivalent(term) for term in terms.values()}


def _ontology_entries(term: ontology.Term, target: str) -> Iterator[Entry]:
    yield from ((name, target, _ONTOLOGY_NAME) for name in (term.id, *term.former_ids, term.name))
    for written in term.synonyms:
        name = re.sub(r",? NOS\b| \((disorder|morphologic abnormality|finding)\)", "", written)
        abbreviation = len(name) <= 5 and " " not in name and not name.islower()
        numbered_apart = re.findall(r"\d+", name) not in ([], re.findall(r"\d+", term.name))
        if not (abbreviation or numbered_apart or _misfiled(name) or "[" in name):
            yield name, target, _ONTOLOGY_SYNONYM


def _hmdd_entries(data: DataFiles, by_mesh: Vocabulary) -> Iterator[Entry]:
    mapping = pd.read_csv(data.path("hmdd/HMDD3_causal_info.csv"), usecols=["disease", "mesh_name"])
    for name, mesh_name in mapping.dropna().drop_duplicates().itertuples(index=False):
        if not _misfiled(name):
            yield from (
                (name.strip(), descriptor, _HMDD) for descriptor in by_mesh.match(mesh_name)
            )


def _misfiled(name: str) -> bool:
    return keys("disease", name)[-1] in _MISFILED
