"""A file of links as people really save it gives what a clean one gives, or names the cause."""

import csv
import gzip
import io
from contextlib import suppress
from datetime import datetime
from functools import partial

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirlink.core.errors import InputError
from mirlink.core.graph import Identity

from support import files
from support.files import edges_of, reports_of, workbook

EDGES = [
    ("hsa-miR-21-5p", "Carcinoma, Hepatocellular", "12345678"),
    ("miR-155", "Sjögren's syndrome", "23456789"),
    ("let-7a", "Ménière disease", ""),
    ("miR-9999", "our own syndrome", "3456789"),
]
MEANT = {
    ("hsa-mir-21", "D006528"): {"12345678"},
    ("hsa-mir-155", "D012859"): {"23456789"},
    ("hsa-let-7a", "D008575"): {""},
    ("hsa-mir-9999", "our own syndrome"): {"3456789"},
}


@pytest.fixture(scope="module")
def parse(resolver):
    return partial(files.parse, resolver)


@st.composite
def tables(draw):
    header = draw(
        st.sampled_from(
            [
                None,
                ("miRNA", "Disease", "PMID"),
                ("source", "target", "PubMed ID"),
                ("mirna_name", "Krankheit", "pmids"),
            ]
        )
    )
    case = draw(st.sampled_from([str, str.lower, str.upper]))
    rows = [[*map(case, row), "checked twice", "0.5"] for row in EDGES]
    rows = [[*header, "notes", "score"], *rows] if header else rows
    columns = draw(st.permutations(range(draw(st.integers(3, 5)))))
    rows = [[row[column] for column in columns] for row in rows]
    for place in draw(st.lists(st.integers(0, len(rows)), max_size=2)):
        rows.insert(place, draw(st.sampled_from([[], [""] * len(columns)])))
    return draw(st.sampled_from([[], [["Table S2: our miRNAs"]], [["Results"], []]])) + rows


@settings(max_examples=150)
@given(
    rows=tables(),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    zipped=st.booleans(),
)
def test_any_text_form_gives_the_same_edges(
    parse, rows, separator, encoding, line_end, quoting, zipped
):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(rows)
    content = text.getvalue().encode(encoding)
    parsed = parse(gzip.compress(content) if zipped else content)
    assert edges_of(parsed) == MEANT
    assert parsed.report[["rows", "loaded"]].to_numpy().tolist() == [[4, 4]]


@settings(max_examples=30)
@given(rows=tables())
def test_a_workbook_gives_the_same_edges(parse, rows):
    typed = [[int(cell) if cell.isdigit() else cell for cell in row] for row in rows]
    assert edges_of(parse(workbook(typed))) == MEANT


def test_parquet_and_r_output_give_the_same_edges(parse):
    frame = pd.DataFrame(EDGES, columns=["mirna", "disease", "pmid"])
    assert edges_of(parse(frame.assign(pmid=pd.to_numeric(frame["pmid"])).to_parquet())) == MEANT
    assert edges_of(parse(frame.to_csv())) == MEANT
    by_r = frame.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_ALL)
    assert edges_of(parse(by_r)) == MEANT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("mirna,disease\n", "no rows below"),
        ("miR-21\nmiR-155\n", "one column"),
        ("mirna,disease\nmiR-21,Carcinoma, Hepatocellular\n", "line 2: a name seems cut in two"),
        ("miR-21 lung cancer\nmiR-155 asthma\n", "line 1: a name seems cut in two"),
        ('mirna,disease\nmiR-21,"asthma\nmiR-155,gout\n', "line 2.*quotation mark"),
        ("miR-21, Carcinoma, Hepatocellular\nmiR-22, glioma\n", "line 1: a name seems cut in two"),
        ("miR-21,Leukemia,Myeloid,Acute\nmiR-22,gout\n", "line 1: a name seems cut in two"),
        ("novel-1,cancer\nmiR-21,glioma\n", "header=True` or `header=False"),
        ("alpha,beta\ngamma,delta\n", "`columns="),
        ("mirna,disease,disease name\nmiR-21,asthma,gout\n", "`columns="),
        ("Molekül,Krankheit\nmiR-21,asthma\nmiR-155,gout\n", "header=True` or `header=False"),
        ("miR-21,TP53\nmiR-155,PTEN\n", "holds mRNA names"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01", "is not text"),
        (gzip.compress(b"mirna,disease\n" * 99)[:30], "not a readable gzip"),
        (workbook([EDGES[0]])[:-50], "not a readable xlsx"),
        (b"PAR1 cut short", "not a readable Parquet"),
        (workbook([EDGES[0]], [EDGES[1]]), "`sheet=`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_ambiguous_or_broken_is_refused_with_its_cause(parse, content, cause):
    with pytest.raises(InputError, match=cause):
        parse(content)


@pytest.mark.parametrize(
    "content",
    [
        "source,source_type,target,target_type\nmiR-21,miRNA,glioma,disease\nmiR-22,miRNA,gout,disease\n",
        "Table S1. Candidates in glioma, asthma\nmiRNA,Disease,PMID\nmiR-21,glioma,\nmiR-22,gout,\n",
        "miRNA,Disease,Note\nmiR-21, glioma , seen twice \n miR-22 ,gout,\n",
        "miRNA,Tumor\nmiR-21,glioma\nmiR-22,gout\n",
        "miRNA ID (miRBase),Disease name (MeSH),Recurrence\nmiR-21,glioma,x\nmiR-22,gout,x\n",
        "No,miRNA,Disease\n#1,miR-21,glioma\n#2,miR-22,gout\n",
        "miRNA,Disease,label\nmiR-21,glioma,1\nmiR-22,gout,1\nmiR-25,gout,0\n",
        "miRNA,Disease,Organism name\nmiR-21,glioma,NA\nmiR-22,gout,Hs\nmiR-25,gout,non-human\n",
        "miR-21,glioma,20240115\nmiR-22,gout,20231201\n",
        "miRNA,Disease,Reference\nmiR-21,glioma,2019\nmiR-22,gout,[3]\n",
        "miRNA,疾病,备注\nmiR-21,glioma,上调表达\nmiR-22,gout,下调表达\n",
    ],
)
def test_titles_headers_and_other_columns_are_no_edges(parse, content):
    assert edges_of(parse(content)) == {
        ("hsa-mir-21", "D005910"): {""},
        ("hsa-mir-22", "D006073"): {""},
    }


def test_a_gene_called_like_a_heading_is_not_dropped_as_one(parse):
    text = "glioma,ID1\ngout,TP53\nasthma,PTEN\n"
    with pytest.raises(InputError, match="header=True` or `header=False"):
        parse(text, "disease-mrna")
    assert ("D005910", "ID1") in edges_of(parse(text, "disease-mrna", header=False))


def test_a_first_row_of_new_names_is_no_second_header(parse):
    assert (
        len(edges_of(parse("miRNA,Disease,Note\nnovel-1,Foo syndrome,target\nmiR-21,glioma,x\n")))
        == 2
    )


@pytest.mark.parametrize("identity", Identity)
@pytest.mark.parametrize(
    ("relation", "hosts"), [("disease-mrna", []), ("lncrna-disease", ["MIR17HG", "MIR7-3HG"])]
)
def test_a_mirna_gene_is_no_gene_of_a_disease(parse, identity, relation, hosts):
    own = ["MIR21", "MIRLET7A1", "hsa-miR-21-5p", "microRNA 155"]
    names = [*own, "MIR17HG", "MIR7-3HG", "LETM1", "MIRT1"]
    text = "gene,disease\n" + "".join(f"{name},glioma\n" for name in names)
    columns = ("2", "1") if relation == "disease-mrna" else ("1", "2")
    parsed = parse(text, relation, identity, columns=columns)
    assert set(names) & {end for pair in edges_of(parsed) for end in pair} == {
        *hosts,
        "LETM1",
        "MIRT1",
    }
    assert set(parsed.skipped["reason"]) == {"a miRNA gene"}


def test_options_settle_what_is_ambiguous(parse):
    assert [*edges_of(parse("a,b\nq,d\n", columns=("2", "1")))] == [("b", "a"), ("d", "q")]
    german = "Molekül,Krankheit\nmiR-21,asthma\nmiR-155,gout\n"
    assert [len(edges_of(parse(german, header=h))) for h in (True, False)] == [2, 3]
    assert [*edges_of(parse(workbook([EDGES[0]], [EDGES[1]]), sheet="S2"))] == [
        ("hsa-mir-155", "D012859")
    ]


def test_every_row_is_accounted_for(parse):
    rows = [
        ("miRNA", "Gene", "Species"),
        ("miR-21", "PTEN", "human"),
        ("hsa-miR-21-5p", "pten", "Homo sapiens"),
        ("miR-21", datetime(2024, 9, 2), "human"),
        ("miR-21", "Pten", "mouse"),
        ("mmu-miR-21", "PTEN", ""),
        ("miR-143/145", "KRAS", ""),
        ("miR-21", "#N/A", ""),
    ]
    parsed = parse(workbook(rows), "mirna-mrna")
    assert parsed.report.loc[0, "rows":].tolist() == [7, 1, 1, 5]
    reasons = dict(zip(parsed.skipped["line"], parsed.skipped["reason"], strict=True))
    assert "a date" in reasons.pop(4)
    assert reasons == {
        5: "not human",
        6: "miRNA: not human",
        7: "miRNA: ambiguous",
        8: "mRNA: no name",
    }


# Rows that are no links

ONE = {("hsa-mir-21", "D001249")}


def with_column(heading, first, *others):
    """A file in which miR-21 has the first of these cells, and other miRNAs the rest."""
    cells = zip(("miR-21", "miR-155", "miR-145", "miR-22"), (first, *others), strict=False)
    header = "" if heading is None else f"miRNA\tDisease\t{heading}\n"
    return header + "".join(f"{name}\tasthma\t{cell}\n" for name, cell in cells)


@pytest.mark.parametrize(
    "column",
    [
        ("association", "1", "0", "0"),
        ("Label", "1.0", "0.0", "-1"),
        (None, "1", "0", "0"),
        ("Validated", "Y", "N", "not validated", "maybe"),
        ("Validated?", "x", "", "-"),
        ("Confirmed by qPCR", "TRUE", "FALSE"),
        ("qPCR validation", "✓", "✗", "n.d."),
        ("Validation", "luciferase", "Not tested", "failed"),
        ("Status", "confirmed", "pending", "unconfirmed"),
        ("Result", "positive", "negative", "inconclusive"),
        ("Significant", "yes", "n.s."),
        ("Support Type", "Functional MTI", "Non-Functional MTI (Weak)"),
        ("Evidence", "qPCR", "not validated"),
        ("Validation", "qPCR", "none"),
        ("Label", "positive", "unlabeled"),
        ("Conclusion", "raised", "No significant association was found in our cohort of 80."),
        ("Notes", "no comment", "did not replicate", "False positive"),
        ("Regulation", "up", "normal", "NS"),
        ("Effect", "oncogenic", "no effect"),
        ("Model organism", "Human", "Mouse", "Gasterosteus aculeatus"),
        ("Tierart", "Homo sapiens", "Mus musculus", "R. norvegicus"),
        ("Model", "A549", "C57BL/6 mice with ovalbumin"),
        ("Sample source", "patients and mice", "rat lung"),
        ("Studied in", "serum", "mouse"),
        ("Host", "Homo sapiens", "Oryctolagus cuniculus"),
        ("Experiment", "patients", "mouse model"),
        ("Evidence", "experimental", "predicted"),
        ("Taxon ID", "9606", "10090"),
        (None, "hsa", "mmu", "rno"),
    ],
    ids=str,
)
def test_negative_rows_and_other_species_are_skipped(parse, column):
    parsed = parse(with_column(*column))
    assert edges_of(parsed).keys() == ONE
    assert len(parsed.skipped) == len(column) - 2


@pytest.mark.parametrize(
    "column",
    [
        ("Strand", "+", "-"),
        ("Comorbidity", "SSc", "none"),
        ("Precursor", "hsa-mir-21", "hsa-mir-155"),
        ("Sex", "F", "F"),
        ("Count", "1", "0"),
        ("Tissue", "intestine", "undifferentiated cells"),
        ("Pathway", "Notch", "NF-kB"),
        ("Mouse homolog", "mmu-miR-21", "mmu-miR-155"),
        ("Start", "57918627", "26946292"),
        ("Patient ID", "12345678", "12345679"),
        ("Confidence", "high", "low"),
        ("Target expression", "down", "up"),
        ("Expression", "5.2", "-0.3"),
    ],
    ids=str,
)
def test_any_other_column_changes_nothing_and_is_named(parse, column):
    parsed = parse(with_column(*column))
    said = {report[2:] for reports in reports_of(parsed).values() for report in reports}
    assert len(reports_of(parsed)) == 2
    assert not any(map(any, said))
    assert f"Not read: column 3 ({column[0]})." in parsed.notices


@pytest.mark.parametrize(
    ("column", "keep"),
    [
        (("In our cohort", "yes", "no"), "in our cohort"),
        (("Call", "accepted", "rejected"), "Call"),
        (("flag", "1", "0"), "3"),
        (("Follow-up", "x", ""), "3"),
        (("Retracted", "no", "yes"), "Retracted=0"),
        (("Not validated", "", "x"), "3="),
        (("Western blot", "band", "not detected"), "3=Band"),
    ],
    ids=str,
)
def test_what_may_be_a_verdict_is_asked_about(parse, column, keep):
    text = with_column(*column)
    with pytest.raises(InputError, match=rf"column 3 \({column[0]}\) holds .*`keep='3'`"):
        parse(text)
    assert edges_of(parse(text, keep=keep)).keys() == ONE
    assert len(edges_of(parse(text, keep="all"))) == 2


def test_a_rare_negative_and_two_verdicts(parse):
    rare = "miRNA,Disease,label\n" + "miR-21,asthma,1\n" * 999 + "miR-22,gout,0\nmiR-21,asthma,1\n"
    assert edges_of(parse(rare)).keys() == ONE
    two = with_column("Validated\tRetracted", "Y\tN", "N\tN", "Y\tY")
    with pytest.raises(InputError, match=r"Validated.* and .*Retracted"):
        parse(two)
    assert edges_of(parse(two, keep="Validated,Retracted=no")).keys() == ONE


@pytest.mark.parametrize(
    "last",
    ["Total,2 diseases,7", "Grand Total:,all,7", "miR-21 Total,asthma,3", "2 miRNAs,asthma,7",
     "miR-22,TOTAL (n=7),7", "Note: counts are from 2020, our own"],
)  # fmt: skip
def test_totals_and_footnotes_are_no_links(parse, last):
    parsed = parse(f"miRNA,Disease,n\nmiR-21,asthma,3\nmiR-9,ALL,4\n{last}\n")
    assert [head for head, _ in edges_of(parsed)] == ["hsa-mir-21", "hsa-mir-9"]
    assert parsed.skipped["reason"].isin(["a total", "a footnote"]).tolist() == [True]


def test_a_cell_may_list_several_names(parse):
    parsed = parse("|miRNA|Disease|\n|---|---|\n|miR-21|asthma; gout|\n|miR-22, miR-25|gout|\n")
    assert [(head[8:], tail) for head, tail in edges_of(parsed)] == [
        ("21", "D001249"), ("21", "D006073"), ("22", "D006073"), ("25", "D006073"),
    ]  # fmt: skip


# Matrices and merged cells

DISEASES = {"cancer": "D009369", "asthma": "D001249", "psoriasis": "D011565"}


@settings(max_examples=150)
@given(
    links=st.sets(st.tuples(st.sampled_from(["21", "155", "34a"]), st.sampled_from([*DISEASES])), min_size=1),
    marks=st.sampled_from([("1", "0"), ("1.0", "0.0"), ("yes", "no"), ("x", ""), ("TRUE", "FALSE"), ("+", "-"), ("✓", "")]),
    corner=st.sampled_from(["", "name", None]),
    title=st.sampled_from(["", "Table 2. Our links\n\n"]),
    transposed=st.booleans(),
    totals=st.booleans(),
)  # fmt: skip
def test_a_matrix_gives_its_marked_cells(parse, links, marks, corner, title, transposed, totals):
    held = pd.DataFrame(
        {d: {f"miR-{m}": (m, d) in links for m in ("21", "155", "34a")} for d in DISEASES}
    )
    held = held.T if transposed else held
    shown = held.map(lambda linked: marks[not linked])
    if totals:
        shown = shown.assign(Total=held.sum(axis=1).astype(str))
        shown.loc["Total"] = [*held.sum().astype(str), str(len(links))]
    parsed = parse(title + shown.to_csv(index_label=False if corner is None else corner))
    assert edges_of(parsed).keys() == {(f"hsa-mir-{m}", DISEASES[d]) for m, d in links}
    assert parsed.skipped.empty


def test_a_matrix_may_hold_directions_papers_and_other_columns(parse):
    parsed = parse("miRNA,Species,asthma,gout\nmiR-21,human,↑,25123456\nmiR-22,mouse,down,\n")
    said = {
        pair: [(r.direction, r.pmid) for r in reports]
        for pair, reports in reports_of(parsed).items()
    }
    assert said == {
        ("hsa-mir-21", "D001249"): [("up", None)],
        ("hsa-mir-21", "D006073"): [(None, 25123456)],
    }


def test_a_matrix_of_scores_is_asked_about(parse):
    text = "miRNA,asthma,gout\nmiR-21,0.7,0\n"
    with pytest.raises(InputError, match=r"'0.7' in line 2.*`keep='all'`"):
        parse(text)
    assert edges_of(parse(text, keep="all")).keys() == ONE


def test_a_matrix_with_its_names_last_or_in_no_vocabulary(parse):
    assert edges_of(parse("gout,asthma,miRNA\n0,1.0e+00,miR-21\n")).keys() == ONE
    microbes = parse("Disease,Prevotella,Blautia\nasthma,1,0\ngout,0,1\n", "disease-microbe")
    assert edges_of(microbes).keys() == {("D001249", "prevotella"), ("D006073", "blautia")}


@settings(max_examples=500)
@given(
    rows=st.lists(
        st.tuples(
            st.sampled_from(["miR-21", "miR-22", "novel-1"]),
            st.sampled_from(["asthma", "cancer", "our syndrome"]),
            st.sampled_from(["", "25123456"]),
        ),
        min_size=1, max_size=4, unique=True,
    ),
    order=st.permutations(range(3)),
    identity=st.sampled_from(Identity),
)  # fmt: skip
def test_a_list_with_no_header_is_never_taken_for_a_matrix(parse, rows, order, identity):
    text = "".join("\t".join(row[column] for column in order) + "\n" for row in rows)
    with suppress(InputError):  # With so few known names, a question is a right answer too.
        reports = reports_of(parse(text, identity=identity)).values()
        assert {(*r[:2], str(r.pmid or "")) for each in reports for r in each} == {*rows}


def test_marks_never_become_names(parse):
    with pytest.raises(InputError, match="holds yes, no, not disease names"):
        parse("miRNA,validated\nmiR-21,yes\nmiR-22,no\n")
    assert not edges_of(parse("miRNA,Disease,Checked,Year\nmiR-21,,yes,2020\n", keep="all"))


def test_a_merged_cell_speaks_for_each_of_its_rows(parse):
    rows = [["Our links"], ["Disease", "miRNA", "Change"], [None, None, "log2FC"], ["asthma", "miR-21", 2], [None, "miR-22", -1], [None, "miR-9", 1]]  # fmt: skip
    parsed = parse(workbook(rows, merged=["A1:C1", "A2:A3", "B2:B3", "A4:A5"]))
    assert edges_of(parsed).keys() == {*ONE, ("hsa-mir-22", "D001249")}
    assert parsed.skipped.query("line > 3")["reason"].tolist() == ["disease: no name"]


# Ids, papers and findings


@pytest.mark.parametrize(
    ("heading", "asthma"), [("MeSH ID", "D001249"), ("ID", "MESH:D001249"), ("DOID", "2841"), ("Disease ID", "DOID_2841")]
)  # fmt: skip
def test_an_id_beside_the_name_is_used_where_there_is_one(parse, heading, asthma):
    rows = [("21", asthma, "wheezy chest"), ("22", "", "gout"), ("25", asthma, ""), ("28", "", "glioma"), ("31", asthma, "gout"), ("32", asthma, "lung disease")]  # fmt: skip
    parsed = parse(f"miRNA,{heading},Disease\n" + "".join(f"miR-{','.join(row)}\n" for row in rows))
    assert {head[8:]: tail for head, tail in edges_of(parsed)} == {
        "21": "D001249",
        "22": "D006073",
        "25": "D001249",
        "28": "D005910",
        "31": "D006073",
        "32": "D001249",
    }
    assert "the name was used: first in line 6 ('gout'" in parsed.notices[-2]
    assert "the id was used: first in line 7" in parsed.notices[-1]


def test_ids_alone_are_names_and_row_numbers_no_ids(parse):
    assert edges_of(parse("miRNA,MeSH,Lab\nMIMAT0000076,D001249,ours\n")).keys() == ONE
    genes = parse("ID,miRNA,Gene,Entrez\n1,miR-21,PTEN,\n2,miR-22,our gene,7157.0\n", "mirna-mrna")
    assert [tail for _, tail in edges_of(genes)] == ["PTEN", "TP53"]


@pytest.mark.parametrize(
    "column",
    [
        ("Literature PMID", "25123456; 25123457."),
        ("Reference (PubMed)", "25123456 and 25123457"),
        ("Citation", "Li 2019 (PMID 25123456), Wu 2020 (PMID: 25123457)"),
        ("ID", "25123456|25123457"),
        ("Beleg", "25123456, 25123457"),
        ("Notes", "see PMID:25123456 and PMID:25123457"),
        ("PMID 1\tPMID 2", "25123456\t25123457"),
        (None, "25123456;25123457"),
    ],
    ids=str,
)
def test_pmids_under_any_heading(parse, column):
    assert [*edges_of(parse(with_column(*column))).values()] == [{"25123456", "25123457"}]


@pytest.mark.parametrize(
    ("field", "column", "meant"),
    [
        ("direction", ("Regulation", "Up-regulated in serum", "DOWN*", "up in controls"), ["up", "down", None]),
        ("direction", ("Tumour vs normal", "↑", "↓↓"), ["up", "down"]),
        ("direction", ("Expression", "high", "decreased"), ["up", "down"]),
        ("direction", ("Effect", "up", "down"), ["up", "down"]),
        ("direction", (None, "overexpressed", "downregulated"), ["up", "down"]),
        ("direction", ("log2FoldChange", "0,4", "−1,2", "#VALUE1"), ["up", "down", None]),
        ("direction", ("log2(FC)", "0.4", "2"), ["up", "up"]),
        ("direction", ("Fold change", "0.4", "2"), ["down", "up"]),
        ("direction", ("Fold change (control/case)", "0.4", "2"), ["up", "down"]),
        ("direction", ("Fold change", "-2.5", "2"), ["down", "up"]),
        ("direction", ("Direction", "+", "-"), ["up", "down"]),
        ("direction", ("Direction", "1", "-1"), ["up", "down"]),
        ("direction", ("FC\tDirection", "3\tdown", "2\tup"), ["down", "up"]),
        ("effect", ("Role", "oncomiR", "tumour suppressor", "inhibits apoptosis"), ["promotes", "suppresses", None]),
        ("arm", ("Arm", "5p", "3'", "both"), ["5p", "3p", None]),
        ("year", ("Publication year", "2019", "2021-03-04", "in press"), [2019, 2021, None]),
        ("kind", ("Evidence", "qPCR", "luciferase assay"), ["qPCR", "luciferase assay"]),
        ("text", ("Evidence", "It was raised in the serum of patients."), ["It was raised in the serum of patients."]),
        ("text", ("Sentence", "=Raised."), ["=Raised."]),
    ],
    ids=str,
)  # fmt: skip
def test_a_file_brings_the_columns_of_a_report(parse, field, column, meant):
    parsed = parse(with_column(*column))
    assert [getattr(report, field) for [report] in reports_of(parsed).values()] == meant
    unread = [note for note in parsed.notices if "cannot be read" in note]
    assert [column[-1] in note for note in unread] == [True] * meant.count(None)


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("Study", "miR-155,asthma,bleomycin mouse model"),
        ("Population", "miR-155,asthma,C57BL/6 mice (n=8)"),
        ("Evidence", "miR-155,asthma,in silico prediction"),
        ("Evidence", "miR-155,healthy controls,qPCR"),
        ("Evidence", "miR-155,same as above,qPCR"),
    ],
)
def test_a_row_that_is_no_finding_in_patients_is_skipped(parse, heading, row):
    parsed = parse(f"miRNA,Disease,{heading}\nmiR-21,asthma,serum\n{row}\n")
    assert [head for head, _ in edges_of(parsed)] == ["hsa-mir-21"]
    assert parsed.skipped["line"].tolist() == [3]


@pytest.mark.parametrize("subheading", ["Not validated", "Mouse studies"])
def test_rows_below_a_negative_subheading_are_asked_about(parse, subheading):
    text = f"miRNA,Disease\nmiR-21,asthma\n{subheading}\nmiR-155,asthma\n"
    with pytest.raises(InputError, match="line 3: the rows below"):
        parse(text)
    assert len(edges_of(parse(text, keep="all"))) == 2
