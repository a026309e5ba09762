"""The keys under which a name is filed and looked up, from the strictest to the loosest."""

import re
from functools import lru_cache

from mirlink.core.names.text import fold

_AMERICAN = {
    "tumour": "tumor",
    "aemi": "emi",
    "haem": "hem",
    "oesophag": "esophag",
    "oedema": "edema",
    "paed": "ped",
    "coeliac": "celiac",
    "rrhoea": "rrhea",
    "pnoea": "pnea",
    "foet": "fet",
    "goitre": "goiter",
    "naev": "nev",
    "gynaec": "gynec",
    "caec": "cec",
    "faec": "fec",
    "phaeo": "pheo",
    "behaviour": "behavior",
    "colour": "color",
}
_BRITISH = re.compile("|".join(_AMERICAN))
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_FILLERS = {"of", "the", "type", "unspecific"}

# MeSH files a cancer under its organ's "Neoplasms", and names the organ by noun or by adjective.
_SAME_IN_MESH = {
    "cancer": "neoplasm",
    "tumor": "neoplasm",
    "gastric": "stomach",
    "colonic": "colon",
    "prostatic": "prostate",
    "pancreatic": "pancreas",
    "ovarian": "ovary",
    "rectal": "rectum",
    "esophageal": "esophagus",
    "laryngeal": "larynx",
    "nasopharyngeal": "nasopharynx",
    "endometrial": "endometrium",
    "testicular": "testis",
    "uterine": "uterus",
    "renal": "kidney",
    "hepatic": "liver",
}
_ACCESSION = re.compile(
    r"(?:9606\.)?((?:[nx][mrp]_|ens[gtp]|nonhsa[gt])\d+)(?:\.\d+)?(?:_par_y)?"
    r"|(?:entrez|ncbigene|geneid|drugbank): ?(\w+)"
)
_DISEASE_ID = re.compile(
    r"(?:me?sh[:_ ] ?)?(d\d{6,9}|c\d{6}|c000\d{6})|(?:do:)?(doid|mondo|omim)[:_ ] ?(\d+)"
)


def gene_spellings(folded: str) -> list[str]:
    """What a gene's name may stand for if no table has it as written, as IL6 does for `IL-6`."""
    bare = re.sub(r"^(lnc|linc)rna[- ]", "", folded)
    joined = re.sub(r"(?<=[a-z])[- ](?=\d)|[- ](?=alpha|beta|gamma|delta)", "", bare)
    lettered = re.sub(r"(?<=..)(alpha|beta|gamma|delta)", lambda greek: greek[0][0], joined)
    return [bare, joined, lettered, bare.replace("-", " "), *re.findall(r"(?<=\|)\w+$", bare)]


def keys(kind: str, name: str) -> tuple[str, ...]:
    folded = fold(name)
    if kind == "disease":
        return _disease_keys(folded)
    if accession := _ACCESSION.fullmatch(folded):
        return (accession[1] or accession[2],)
    return (folded,)


@lru_cache(maxsize=150_000)
def _disease_keys(folded: str) -> tuple[str, ...]:
    if accession := _DISEASE_ID.fullmatch(folded):
        return (accession[1] or f"{accession[2]}:{accession[3]}",)
    text = _BRITISH.sub(lambda match: _AMERICAN[match[0]], re.sub(r"'s\b", "", folded))
    text = re.sub(r"\b(non|pre|post)[- ]", r"\1", text)
    words = [_ROMAN.get(w, _singular(w)) for w in re.findall(r"[^\W_]+|\+", text)]
    words = [word for word in words if word not in _FILLERS]
    # Words are sorted, since MeSH inverts them; numbers keep their order.
    numbers = [word for word in words if word.isdigit()]
    words = [word for word in words if not word.isdigit()]
    alike = [_SAME_IN_MESH.get(word, word) for word in words]
    return folded, f"~{' '.join(sorted(words) + numbers)}", f"≈{' '.join(sorted(alike) + numbers)}"


def _singular(word: str) -> str:
    if len(word) <= 4 or word.endswith(("ss", "us", "is")):
        return word
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
