"""Diseases by MeSH descriptor, else by Disease Ontology term.

The tiers, best first: the nodes' names, mirlink's own synonyms, the ontology's names and synonyms
of 2015, HMDD's mapping, the ontology's current names, MONDO's labels, and MEDIC's synonyms.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

import pandas as pd

from mirlink.core.names.keys import keys
from mirlink.core.names.vocabulary import Entry, Vocabulary
from mirlink.loaders.downloads import DataFiles
from mirlink.loaders.own_tables import labelled
from mirlink.loaders.vocabularies import mesh, ontology
from mirlink.loaders.vocabularies.attributes import steps_up

_OWN, _ONTOLOGY_NAME, _ONTOLOGY_SYNONYM, _HMDD = 1, 2, 3, 4
_LATER, _MONDO_BY_ONTOLOGY, _MONDO_BY_MESH, _MEDIC = 5, 6, 7, 8

# HMDD or the ontology files each of these under another disease or a narrower one.
_MISFILED = {
    keys("disease", name)[-1]
    for name in (
        "Carcinoma, Skin",
        "Carcinoma, Supraglottic",
        "Cerebellar Degeneration",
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
    descriptors, terms = mesh.read(data), ontology.read(data)
    names, definitions = dict(descriptors.names), dict(descriptors.definitions)
    entries = list(_own_entries({name: descriptor for descriptor, name in names.items()}))
    by_mesh = _indexed(names, entries)
    entries += _hmdd_entries(data, by_mesh)
    same: dict[str, str] = {}

    def add(equivalents: dict[str, str]) -> None:
        same.update(equivalents)
        for term in (term for term in terms if term.id in equivalents):
            names.setdefault(same[term.id], term.name)
            definitions.setdefault(same[term.id], term.definition)
            entries.extend(_ontology_entries(term, same[term.id]))

    # The terms of 2015 come first, so that a later term never takes an id's place in stored edges.
    add(_equivalents([term for term in terms if term.name_in_2015], by_mesh))
    # A synonym of 2015 that has since become a term of its own was not the same disease.
    by_name = _indexed(names, [entry for entry in entries if entry[2] != _ONTOLOGY_SYNONYM])
    add(_later_equivalents(terms, same, by_name, data))
    for term in terms:
        # An id follows its current name: DOID:784 was kidney failure, and is now kidney disease.
        if same[term.id] in descriptors.names and len(found := by_mesh.match(term.name)) == 1:
            same[term.id] = found[0]
            entries.append((term.id, found[0], _OWN))

    known = _indexed(names, entries)
    entries += _entry_terms(descriptors, known)
    entries += _mondo_entries(data, known)
    parents = _parents(descriptors, terms, same, known)
    table = pd.DataFrame({"name": names, "description": definitions}).fillna("")
    table["parents"] = [sorted(parents[term]) for term in table.index]
    vocabulary = Vocabulary.build("disease", table, entries)
    synonyms = _synonyms(vocabulary, entries)
    table["synonyms"] = [synonyms.get(term, []) for term in table.index]
    return Vocabulary("disease", table, vocabulary.index)


def own_subtypes() -> list[tuple[str, str]]:
    """Subtypes that the vocabularies lack, or do not file under this parent, with the parent."""
    return labelled(__package__, "disease_subtypes.tsv")


def _indexed(names: dict[str, str], entries: list[Entry]) -> Vocabulary:
    return Vocabulary.build("disease", pd.DataFrame({"name": names}), entries)


def _own_entries(descriptors: dict[str, str]) -> Iterator[Entry]:
    for name, term in labelled(__package__, "disease_synonyms.tsv"):
        yield name, term if term.startswith("DOID:") else descriptors[term], _OWN


def _equivalents(terms: list[ontology.Term], by_mesh: Vocabulary) -> dict[str, str]:
    """The id of each ontology term's node: a descriptor that means the same, else its own id.

    The ontology often refers a subtype to a broader descriptor. So a reference counts only if no
    term bears the descriptor's own name, and either a synonym confirms it or no other term has it.
    """
    named = {
        term.id: found[0]
        for term in terms
        if len(found := by_mesh.match(term.name_in_2015) or by_mesh.match(term.name)) == 1
        and not _misfiled(term.name)
    }
    taken = {descriptor for term in terms for descriptor in by_mesh.match(term.name_in_2015)}
    claims = Counter(descriptor for term in terms for descriptor in term.descriptors)

    def equivalent(term: ontology.Term) -> str:
        free = [d for d in term.descriptors if d not in taken and not _misfiled(term.name)]
        aliased = {d for name in term.synonyms if free for d in by_mesh.match(name)}
        unshared = [d for d in free if claims[d] == 1 and len(term.descriptors) == 1]
        fitting = [descriptor for descriptor in free if descriptor in aliased] or unshared
        return fitting[0] if len(fitting) == 1 else term.id

    return {term.id: named.get(term.id) or equivalent(term) for term in terms}


def _later_equivalents(
    terms: list[ontology.Term], same: dict[str, str], by_name: Vocabulary, data: DataFiles
) -> dict[str, str]:
    """The id of the node of each term that is not in `same`.

    It is the node that has the term's name, else a descriptor that no other term stands for and on
    which the ontology and MONDO agree, else the term's own.
    """
    in_mesh = {key: descriptor for key, _, descriptor in ontology.mondo(data, "mesh")}
    exact = {term: in_mesh.get(key) for key, _, term in ontology.mondo(data, "doid")}
    later = [term for term in terms if term.id not in same]
    named = {term.id: found[0] for term in later if len(found := by_name.match(term.name)) == 1}
    free = by_name.names.keys() - {*same.values(), *named.values()}
    agreed = {t.id: d for t in later for d in t.descriptors if d == exact.get(t.id) and d in free}
    return {term.id: term.id for term in later} | agreed | named


def _ontology_entries(term: ontology.Term, target: str) -> Iterator[Entry]:
    for name in (term.id, *term.former_ids, term.name_in_2015):
        yield name, target, _ONTOLOGY_NAME
    yield term.name, target, _LATER
    for written in term.synonyms:
        name = re.sub(r",? NOS\b| \((disorder|morphologic abnormality|finding)\)", "", written)
        abbreviation = len(name) <= 5 and " " not in name and not name.islower()
        numbered_apart = re.findall(r"\d+", name) not in ([], re.findall(r"\d+", term.name_in_2015))
        if not (abbreviation or numbered_apart or _misfiled(name) or "[" in name):
            yield name, target, _ONTOLOGY_SYNONYM


def _hmdd_entries(data: DataFiles, by_mesh: Vocabulary) -> Iterator[Entry]:
    mapping = pd.read_csv(data.path("hmdd/HMDD3_causal_info.csv"), usecols=["disease", "mesh_name"])
    for name, mesh_name in mapping.dropna().drop_duplicates().itertuples(index=False):
        if not _misfiled(name):
            yield from (
                (name.strip(), descriptor, _HMDD) for descriptor in by_mesh.match(mesh_name)
            )


def _entry_terms(descriptors: mesh.Mesh, known: Vocabulary) -> Iterator[Entry]:
    """MEDIC's names for the diseases that have a node, and its ids where they are not the node's.

    Short names and those in capitals are left out, since they would hide genes such as ACHE. So
    are numbered subtypes under a general name, and the general names that OMIM gives to a subtype.
    """
    for key, (name, *synonyms) in descriptors.entry_terms.items():
        found = known.match(key) or known.match(name)
        if len(found) != 1 or key == "C":  # The root of MEDIC's tree.
            continue
        yield key, found[0], _MEDIC
        fitting = [_numbers(name), []] if key in descriptors.names else [_numbers(name)]
        for text in (name, *synonyms):
            like_a_symbol = text.isupper() or len(text.removesuffix("s")) <= 4
            if not (like_a_symbol or _misfiled(text)) and _numbers(text) in fitting:
                yield text, found[0], _MEDIC


def _mondo_entries(data: DataFiles, known: Vocabulary) -> Iterator[Entry]:
    """MONDO's ids and labels. Its matches in the ontology have fewer errors than those in MeSH."""
    for other, tier in (("doid", _MONDO_BY_ONTOLOGY), ("mesh", _MONDO_BY_MESH)):
        for key, label, match in ontology.mondo(data, other):
            for target in known.match(match):
                yield key, target, tier
                if not (label.startswith("obsolete") or _misfiled(label)):
                    yield label, target, tier


def _parents(
    descriptors: mesh.Mesh, terms: list[ontology.Term], same: dict[str, str], known: Vocabulary
) -> dict[str, set[str]]:
    """MeSH's tree, with mirlink's own subtypes and then the ontology's other terms hung into it."""
    links = [
        (child, parent)
        for subtype, disease in own_subtypes()
        for child, parent in product(known.match(subtype), known.match(disease))
    ]
    links += [
        (same[term.id], same[parent])
        for term in terms
        for parent in term.parents
        if parent in same and same[term.id] not in descriptors.names
    ]
    parents = defaultdict(set, descriptors.parents)
    for child, parent in links:
        if child not in steps_up(parent, parents):  # Merged terms could close a circle.
            parents[child].add(parent)
    return parents


def _synonyms(vocabulary: Vocabulary, entries: list[Entry]) -> dict[str, list[str]]:
    """The names that lead to each term, without those that only reorder or inflect another."""
    seen = {keys("disease", name)[:2][-1] for name in vocabulary.names.values()}
    synonyms = defaultdict(list)
    for name, target, _ in sorted(entries, key=lambda entry: (entry[2], "," in entry[0])):
        *_, key = filed = keys("disease", name)[:2]
        shown = len(filed) > 1 or name.startswith("DOID")
        if shown and key not in seen and name and vocabulary.match(name) == [target]:
            seen.add(key)
            synonyms[target].append(name)
    return {term: sorted(names) for term, names in synonyms.items()}


def _numbers(name: str) -> list[str]:
    return re.findall(r"\d+", keys("disease", name)[-1])


def _misfiled(name: str) -> bool:
    return keys("disease", name)[-1] in _MISFILED
