"""What a paper's sentence says of one miRNA: which strand it means, and what the miRNA does.

The readers answer only where the sentence is plain, since a wrong answer is worse than none.
"""

import re
from functools import lru_cache

from mirlink.core.names import mirna
from mirlink.core.names.text import fold
from mirlink.core.reports import Effect

_MENTION = re.compile(
    r"\b(?:(?!mir|let)(?:hsa|mmu|rno)-)?(?:(?:mirna|microrna|mir)[- ]?(?:let-)?|let-?)"
    r"(?P<member>\d+[a-z]{0,2}?)(?:-\d\b)?(?P<strand>-?[35]p\b|\*|\b)"
    r"(?P<second>\*? ?(?:/|and|or|,) ?-?[35]p\b)?"
)

_LOSS = (
    r"knock.?down|knock.?out|silencing|inhibition|inhibiting|inhibitors?|suppression|depletion"
    r"|deletion|loss|deficiency|ablation|blockade|blocking|antagonism|down.?regulat(?:ion|ing)"
)
_GAIN = (
    r"over.?express(?:ion|ing|ed)|up.?regulat(?:ion|ing)|restoration|restoring|re.?expression"
    r"|(?:ectopic|enforced|forced|exogenous) (?:over.?)?expression|mimics?|delivery|replacement"
)
_CHANGE = f"(?:{_LOSS}|{_GAIN})"
_LOWERS = (
    r"inhibit|suppress|repress|reduc|decreas|attenuat|impair|block|imped|restrain|prevent|retard"
)
_RAISES = r"promot|enhanc|increas|induc|accelerat|facilitat|stimulat|driv"
_HEALS = r"protect|alleviat|ameliorat|mitigat|reliev"
_WORSENS = r"aggravat|exacerbat|worsen"

_VERB = f"(?:{_LOWERS}|{_RAISES}|{_HEALS}|{_WORSENS})"

# The miRNA, written THIS, must be the subject: in "H19 sponges THIS to promote..." it is not.
_SUBJECT = re.compile(
    rf"""(?:^|\bthat\ |(?<!OTHER)[,:]\ ?)(?:the\ )?(?:tumou?r.suppress\w+\ |oncogenic\ )?
    (?P<before>{_CHANGE}\ (?:of\ )?(?:endogenous\ )?|anti-)?
    (?:OTHER(?:,\ |,?\ and\ |\ or\ |/))*THIS(?:(?:,?\ and\ |\ or\ |/)OTHER)*(?:\ expression)?
    (?P<after>[ -]{_CHANGE})?(?:\ in\ (?:\S+\ ){{1,3}}?cells)?(?:\ treatment)?\ """,
    re.VERBOSE,
)
_PREDICATE = re.compile(
    rf"""(?:(?:\w+ly|also|can|could|(?:is|was)\ able\ to|targets\ \S+\ (?:to|and))\ )*
    (?:(?P<verb>{_VERB})(?:e|s|es|ed)?\ (?P<object>.*)
       |(?:(?:act|function|serve)(?:s|ed)?\ as|is)\ (?:an?\ )?(?:novel\ |potent\ )?
        (?P<role>tumou?r.suppress|onco))""",
    re.VERBOSE,
)
_NEXT_PREDICATE = re.compile(rf",? and (?=(?:\w+ly )?{_VERB}e?s )")
"""Only in the present tense, since "and reduced growth" may be a second object."""
_CLAUSE_END = re.compile(r"[.;](?: |$)|,? \b(?:whereas|while|but|however)\b,? ")
_OBJECT_END = re.compile(r"\b(?:by|via|through|of|in|and|to|which)\b|,")
_INDIRECT = re.compile(
    rf"effect|expression|level|arrest|marker|factor|protein|gene\b|anti|damp|{_LOWERS}|{_LOSS}"
)
"""An object such as "the inhibition of growth" may reverse the sign."""
_CANCER = re.compile(r"cancer|neoplasm|tumou?r|leuka?emia|(?<!glauc)(?<!hemat)(?<!granul)omas?\b")
_CANCER_HARMS = re.compile(
    r"proliferat|growth|migrat|invasi|metasta|(tumou?ri|carcino|onco|angio)gen[ei]|progression"
    r"|mesenchymal transition|\bemt\b|viability|colony|stemness|motility|malignan"
)
_OTHER_HARMS = re.compile(
    r"fibrosis|injury|inflammat|hypertrophy|atherosclerosis|damage|dysfunction|steatosis"
    r"|degeneration|insulin resistance|(vir(us|al)|h[bci]v) replication"
)


def strand(name: str, sentence: str) -> str | None:
    """The name of the miRNA's strand, such as `hsa-mir-21-3p`, if the sentence names just one."""
    stem = _stem(name)
    if not stem or not re.search(r"[35]p|\*", sentence):
        return None
    mentions = [m for m in _MENTION.finditer(fold(sentence)) if _is_of(stem, m)]
    endings = {mention["strand"].lstrip("-") for mention in mentions}
    if "*" not in endings:
        endings.discard("")  # Beside a starred name, a bare one is the other strand.
    if len(endings) != 1 or any(mention["second"] for mention in mentions):
        return None
    return f"{name}*" if endings == {"*"} else f"{name}-{endings.pop()}"


def effect(name: str, disease: str, sentence: str) -> Effect | None:
    """What the miRNA does to the disease, if the sentence says so with the miRNA as its subject.

    Growth, migration and apoptosis count only in a cancer: in a damaged heart, growth is a cure.
    """
    if not (stem := _stem(name)):
        return None
    text = _MENTION.sub(lambda m: "THIS" if _is_of(stem, m) else "OTHER", fold(sentence))
    in_cancer = bool(_CANCER.search(disease.lower()))
    clauses = _CLAUSE_END.split(text.replace(" (THIS)", ""))
    signs = {sign for clause in clauses if "THIS" in clause for sign in _signs(clause, in_cancer)}
    signs.discard(0)
    if len(signs) != 1:
        return None
    return "promotes" if signs == {1} else "suppresses"


def fits_overexpression(claimed: Effect, sentence: str) -> bool:
    """Whether the sentence tells of a raised miRNA, in words that fit the effect claimed of it."""
    text = fold(sentence)
    if not re.search(f"{_GAIN}|transfect", text) or re.search("correlat|predict|associated", text):
        return False
    return bool(re.search(f"{_LOWERS}|{_HEALS}", text)) == (claimed == "suppresses")


def _signs(clause: str, in_cancer: bool) -> list[int]:
    """For each claim: 1 if more of the miRNA makes the disease worse, -1 if better, else 0."""
    if not (subject := _SUBJECT.search(clause)):
        return []
    claims = _NEXT_PREDICATE.split(clause[subject.end() :])
    if not re.match(rf"(\w+ly )?(is|targets|regulates|modulates|{_VERB}e?s) ", claims[0]):
        del claims[1:]  # The subject may be another, as in "THIS host gene binds X and drives...".
    change = f"{subject['before'] or ''} {subject['after'] or ''}"
    level = -1 if re.search(f"{_LOSS}|anti-", change) else 1
    return [level * _harm(found, in_cancer) for found in map(_PREDICATE.match, claims) if found]


def _harm(predicate: re.Match[str], in_cancer: bool) -> int:
    """1 if the predicate's subject makes the disease worse, -1 if better, and 0 if unclear."""
    if role := predicate["role"]:
        return in_cancer * (1 if role == "onco" else -1)
    verb = predicate["verb"]
    outcome = _OBJECT_END.split(predicate["object"], maxsplit=1)[0]
    if _INDIRECT.search(outcome):
        return 0
    if not in_cancer and re.fullmatch(f"{_HEALS}|{_WORSENS}", verb):
        return 1 if re.fullmatch(_WORSENS, verb) else -1
    raised = 1 if re.fullmatch(f"{_RAISES}|{_WORSENS}", verb) else -1
    if in_cancer and outcome.rstrip().endswith("apoptosis"):
        return 0 if re.search(f"resist|{_HEALS}", verb + outcome) else -raised
    harms = _CANCER_HARMS if in_cancer else _OTHER_HARMS
    return raised if harms.search(outcome) else 0


@lru_cache(maxsize=4096)
def _stem(name: str) -> str | None:
    """The gene-level name, unless the name already has an arm or is not one miRNA's."""
    parts = mirna.parse(name)
    return parts.stems[0] if parts and len(parts.stems) == 1 and not parts.arm else None


def _is_of(stem: str, mention: re.Match[str]) -> bool:
    return stem.endswith(f"-{'let' if 'let' in mention[0] else 'mir'}-{mention['member']}")
