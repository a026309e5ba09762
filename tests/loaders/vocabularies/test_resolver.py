"""Names, against the real vocabularies."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlink.core.names.resolver import GENE_TYPES, Resolver, Status
from mirlink.core.names.text import fold
from mirlink.core.schema import LABELS
from mirlink.loaders.own_tables import labelled
from mirlink.loaders.tables import reader
from mirlink.loaders.vocabularies.attributes import steps_up
from mirlink.loaders.vocabularies.diseases import own_subtypes

MEANINGS = {
    "mirna": {
        "hsa-mir-21": "miR-21|MIR21|hsa-miR-21-5p|hsa-miR-21*|MIMAT0000076|MI0000077|hsa‑miR–21|microRNA 21|hsa.miR.21.5p|hsa-miR-21_st|hp_hsa-mir-21_x_st|hsa-miR-21-star_st|hsa-miR-21-4373090|has-miR-21",
        "hsa-mir-16": "hsa-mir-16-1|MIR16-2|hsa-miR-16-1-3p",
        "hsa-let-7a": "let-7a|MIRLET7A1|hsa-let-7a-2-3p|let7a",
        "hsa-mir-203a": "miR-203",
        "hsa-mir-124": "hsa-miR-124a|hsa-miR-124-3p.1",
        "hsa-mir-1302": "hsa-mir-1302-11",
        "hsa-mir-548aa": "hsa-miR-548aa",
    },
    "disease": {
        "D006528": "HCC|hepatocellular carcinoma|Carcinoma, Hepatocellular|MESH:D006528|DOID:684|d006528|Hepatocellular carcinoma (HCC)",
        "D001943": "breast cancer|Breast tumours|cancer of the breast",
        "D013274": "gastric cancer|stomach cancer",
        "D000077192": "lung adenocarcinoma",
        "D006333": "Heart Failure",
        "D006331": "Heart Diseases [unspecific]",
        "D014652": "Vascular Disease [unspecific]",
        "D000544": "Alzheimer's disease|Alzheimer’s Disease|alzheimers disease",
        "D012859": "Sjögren's syndrome|Sjogren syndrome",
        "D015470": "AML|acute myeloid leukaemia",
        "D004938": "oesophageal cancer",
        "D003924": "type 2 diabetes|Type II diabetes mellitus|T2DM",
        "D003922": "type 1 diabetes",
        "D002289": "NSCLC|non-small cell lung cancer",
        "D055752": "small cell lung cancer",
        "D012559": "schizophrenia",
        "D014777": "Viral Infectious Disease",
        "D016518": "Neurofibromatosis type 2",
        "DOID:0080547": "NASH|non-alcoholic steatohepatitis|MONDO:0007027",
        "D065626": "NAFLD|DOID:0080208|metabolic dysfunction-associated steatotic liver disease",
        "D000086382": "COVID-19|DOID:0080600|MONDO_0100096",
        "D051436": "chronic kidney disease|DOID:784",
        "D007676": "chronic kidney failure|end-stage renal disease",
        "D064726": "TNBC|triple-receptor negative breast cancer|DOID:0060081",
        "D002583": "cervical cancer|cervix carcinoma",
        "D003866": "depression|depressive disorder|DOID:1596",
        "D019970": "Cocaine-Related Disorders|MESH:D019970",
        "D000690": "Lou Gehrig's disease",
        "D008103": "liver fibrosis",
    },
    "mrna": {
        "TP53": "tp53|p53|7157|NM_000546|NM_000546.5|tumor protein p53|ENSG00000141510.17",
        "ERBB2": "HER2|HER-2|HER2/neu",
        "CD274": "PD-L1|PDL1",
        "NFE2L2": "NRF2|Nrf-2",
        "MYC": "c-Myc",
        "PRKN": "PARK2|parkin",
        "CCN2": "CTGF|1490",
        "TAFAZZIN": "NM_000116",
        "BMAL1": "ARNTL",
        "FIRRM": "C1orf112|ENSG00000000460",
        "TGFB1": "TGF-β1|TGFbeta1",
        "IL6": "IL-6|interleukin-6",
        "ESR1": "ER|ERα",
        "H19": "H19|283120",
        "SEPTIN2": "SEPT2",
        "NAT2": "nm_000015.3",
    },
    "protein": {"TP53": "TP53|9606.ENSP00000269305|ENSP00000269305.4"},
    "lncrna": {
        "NEAT1": "Neat1|NONHSAT022115.2|nonhsat022115|lncRNA NEAT1|ENSG00000245532",
        "CCN2": "CTGF",
        "MALAT1": "nonhsat022132.2",
        "DANCR": "ANCR",
        "MIR31HG": "LOC554202",
        "TP53COR1": "lincRNA-p21",
    },
    "drug": {"DB00515": "cisplatin|db00515|DrugBank:DB00515", "DB04951": "pirfenidone"},
}


@pytest.mark.parametrize(
    ("kind", "name", "meant"),
    [
        (k, name, meant)
        for k in MEANINGS
        for meant, names in MEANINGS[k].items()
        for name in names.split("|")
    ],
)
def test_a_name_means_the_right_thing(resolver, kind, name, meant):
    found = resolver.resolve(kind, name)
    assert (found.status, found.node) == (Status.RESOLVED, meant)


@pytest.mark.parametrize(
    ("kind", "name", "candidates", "node"),
    [
        ("mirna", "hsa-miR-192-5p/215-5p", ["hsa-mir-192", "hsa-mir-215"], None),
        ("mirna", "miR-34b/c", ["hsa-mir-34b", "hsa-mir-34c"], None),
        ("mirna", "miR-17~92a", ["hsa-mir-17", "hsa-mir-92a"], None),
        ("mirna", "miR-34", ["hsa-mir-34a", "hsa-mir-34b", "hsa-mir-34c"], "hsa-mir-34"),
        (
            "mirna",
            "miR-200 family",
            ["hsa-mir-200a", "hsa-mir-200b", "hsa-mir-200c"],
            "hsa-mir-200",
        ),
        ("mirna", "miR-17 cluster", ["hsa-mir-17"], None),
        ("mirna", "miR-23a-27a-24-2", ["hsa-mir-23a", "hsa-mir-27a", "hsa-mir-24"], None),
        ("mirna", "miR-22 miR-31", ["hsa-mir-22", "hsa-mir-31"], None),
        ("mrna", "CEA", ["CEACAM5", "CEACAM7", "PSG2"], None),
        ("mrna", "TAZ", ["TAFAZZIN", "WWTR1"], None),
        ("disease", "AD", ["D000544", "D003876"], None),
    ],
)
def test_an_ambiguous_name_gives_its_candidates(resolver, kind, name, candidates, node):
    found = resolver.resolve(kind, name)
    assert (found.status, list(found.candidates), found.node) == (
        Status.AMBIGUOUS,
        candidates,
        node,
    )


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("Pleural Mesothelioma", "D054363"),
        ("Carcinoma, Supraglottic", "D059525"),
        ("Squamous Cell Carcinoma, Tongue", "D002294"),
        ("Hypogonadotropic Hypogonadism", "D007713"),
        ("fatty liver disease", "D005235"),
        ("Hepatitis (HBV)", "D006505"),
        ("Lung cancer (LUAD)", "D008175"),
        ("myeloid neoplasm", "D009101"),
        ("uterine carcinosarcoma", "D012192"),
        ("Becker disease", "D004719"),
        ("PARK2", "D020734"),
        ("ACHE", "D010146"),
        ("c", "D004194"),
        ("hepatocelular carcinoma", "D006528"),
    ],
)
def test_errors_of_the_sources_and_near_misses_are_not_merged(resolver, name, wrong):
    assert resolver.resolve("disease", name).node != wrong


@pytest.mark.parametrize(
    "name", ["1-Mar", "2-Sep", "Sep-02", "Mar-1", "2024-09-02 00:00:00", "02.09.2024", "45537"]
)
def test_a_symbol_that_became_a_date_has_no_node(resolver, name):
    found = resolver.resolve("mrna", name)
    assert found.node is None
    assert "spreadsheet" in found.reason


@pytest.mark.parametrize("kind", ["mirna", "disease", "mrna", "drug"])
def test_every_id_means_itself(resolver, kind):
    ids = resolver.vocabulary(kind).terms.index
    assert [key for key in ids if resolver.resolve(kind, f" {key.upper()}").node != key] == []


def test_every_mesh_name_means_its_descriptor(resolver, data):
    mesh = pd.read_csv(data.path("diseases/mesh_diseases.tsv"), sep="\t")
    assert [resolver.resolve("disease", name).node for name in mesh["Disease Name"]] == mesh[
        "ID"
    ].tolist()


@given(
    choice=st.integers(0, 10**6),
    prefix=st.sampled_from(["", "hsa-", "mmu-", "rno-", "ebv-"]),
    suffix=st.sampled_from(["", "-5p", "-3p", "*", "_st", "-5p_st"]),
    hyphen=st.sampled_from("-‐‑–−_ "),
    case=st.sampled_from([str.lower, str.upper, str.title]),
)
def test_a_mirna_keeps_its_identity_and_its_species_in_any_spelling(
    resolver, choice, prefix, suffix, hyphen, case
):
    stems = resolver.vocabulary("mirna").terms.index
    stem = stems[choice % len(stems)]
    name = case(prefix + stem.removeprefix("hsa-") + suffix).replace("-", hyphen)
    assert resolver.resolve("mirna", f" {name}\u00a0").node == (
        stem if prefix in ("", "hsa-") else None
    )


@given(choice=st.integers(0, 10**6), case=st.sampled_from([str.lower, str.upper]))
def test_an_inverted_mesh_name_works_in_natural_order(resolver, choice, case):
    names = resolver.vocabulary("disease").terms["name"]
    inverted = names[names.str.fullmatch(r"[^,\d]+, [^,\d]+") & names.index.str.match(r"D\d")]
    key = inverted.index[choice % len(inverted)]
    assert resolver.resolve("disease", case(" ".join(inverted[key].split(", ")[::-1]))).node == key


@given(
    kind=st.sampled_from(list(LABELS)),
    name=st.text(max_size=30) | st.from_regex(r"(hsa-)?miR[-\d/a-c*p~]{1,12}", fullmatch=True),
)
def test_any_text_gets_an_answer_and_a_nodes_id_leads_back_to_it(resolver, kind, name):
    node = resolver.resolve(kind, name).node
    assert node is None or resolver.resolve(kind, node).node == node


def test_a_users_mapping_wins(resolver):
    mine = Resolver(
        resolver.vocabulary, {("disease", "HCC"): "liver cancer", ("mirna", "cand 1"): "miR-21"}
    )
    assert mine.resolve("disease", "hcc").node == "D008113"
    assert mine.resolve("mirna", "Cand 1").node == "hsa-mir-21"


def test_resolve_answers_each_name_in_order(cli, data, tmp_path):
    mapping = tmp_path / "names.csv"
    mapping.write_text("type;name;id\n# ours\ndisease;our cohort;MESH:D001943\n")
    rows = cli.rows(
        "resolve",
        "HCC",
        "brest cancer",
        "AD",
        "our cohort",
        "--type",
        "disease",
        "--mapping",
        mapping,
    )
    assert [(row["status"], row["id"]) for row in rows] == [
        ("resolved", "D006528"),
        ("unknown", None),
        ("ambiguous", None),
        ("resolved", "D001943"),
    ]
    assert rows[0]["name"] == "Carcinoma, Hepatocellular"
    assert "D001943" in rows[1]["candidates"]


def test_each_own_subtype_hangs_under_another_disease_that_resolves(resolver):
    for subtype, parent in own_subtypes():
        child, above = (resolver.resolve("disease", name) for name in (subtype, parent))
        assert above.status == "resolved", parent
        assert child.node != above.node, subtype


@pytest.mark.parametrize(
    ("kind", "table"), [("disease", "disease_synonyms.tsv"), ("mrna", "gene_aliases.tsv")]
)
def test_each_own_synonym_leads_to_its_term(resolver, kind, table):
    match = resolver.vocabulary(kind).match
    own = labelled("mirlink.loaders.vocabularies", table)
    assert [(name, term) for name, term in own if match(term)[0] not in match(name)] == []


def test_the_diseases_form_a_tree_with_few_roots(resolver):
    parents = resolver.vocabulary("disease").terms["parents"].map(set).to_dict()
    in_circles = [t for t in parents for above in parents[t] if t in steps_up(above, parents)]
    assert in_circles == []
    assert sum(not above for above in parents.values()) < 30
    assert parents["DOID:0080547"] == {"D065626"}
    assert "D001523" in steps_up("D019970", parents)
    assert "D002289" in parents["D000077192"]


def test_the_newer_hmdd_table_reaches_ids_on_which_its_names_agree(resolver, data):
    rows = reader.read(data.path("hmdd/Dataset_miRExplorer.xlsx")).rows[1:]
    by_id = [resolver.resolve("disease", row.cell(1)) for row in rows]
    by_name = [resolver.resolve("disease", row.cell(2)) for row in rows]
    agree = [a == b and a.status == "resolved" for a, b in zip(by_id, by_name, strict=True)]
    assert sum(agree) > 0.99 * len(rows)


@pytest.mark.parametrize(
    ("names", "true_type"),
    [
        ("TP53 CTGF HER2 MT-CO1 IGHM", "mrna"),
        ("H19 MALAT1 ANRIL PTENP1 TUG1 SARCC NONHSAT123162.2", "lncrna"),
        ("SNORA73A MT-TL1", "other"),
        ("MIR21 ERK not-a-gene", None),
    ],
)
def test_a_gene_has_one_id_and_one_type_whatever_it_is_called(resolver, names, true_type):
    for name in names.split():
        assert {resolver.gene_type(name, kind) for kind in GENE_TYPES} == {true_type}, name
        assert len({resolver.resolve(kind, name).node for kind in GENE_TYPES}) == 1, name


@given(choice=st.integers(0, 10**6), case=st.sampled_from([str.lower, str.upper, str]))
def test_a_gene_is_found_by_each_synonym_that_is_shown_for_it(resolver, choice, case):
    terms = resolver.vocabulary("mrna").terms
    gene = terms.iloc[choice % len(terms)]
    for name in gene["synonyms"]:
        assert gene["name"] in resolver.vocabulary("mrna").match(case(name))


@given(name=st.text(st.characters(max_codepoint=200), max_size=12))
def test_folding_plain_text_takes_no_wrong_short_cut(name):
    assert fold(name) == fold(name + "\u200b")


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        (
            "disease",
            [
                "DOID:4467",
                "Carcinoma, Renal Cell, Clear-Cell",
                "clear cell renal cell carcinoma",
                "KIRC",
            ],
        ),
        (
            "disease",
            ["DOID:3744", "Squamous Cell Carcinoma, Cerevial", "cervical squamous cell carcinoma"],
        ),
        ("lncrna", ["UCA1", "CUDR"]),
    ],
)
def test_the_providers_names_for_one_thing_meet(resolver, kind, names):
    assert {resolver.resolve(kind, name).node for name in names} == {names[0]}
