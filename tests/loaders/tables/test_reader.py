"""A file as people really save it gives what a clean one gives, or a message with the cause."""

import csv
import gzip
import io
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirlink.core.errors import InputError
from mirlink.core.graph import Identity
from mirlink.ingest import user_files
from mirlink.loaders.edges import providers
from mirlink.loaders.edges.columns import Layout
from mirlink.loaders.edges.identify import identify
from mirlink.loaders.tables import reader
from mirlink.loaders.tables.cells import pmids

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
def parse(shared_workspace, resolver, tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "edges"

    def parsed(content, relation="mirna-disease", identity=Identity.RESOLVED, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        given = user_files.FileOptions(relation, **options)
        return user_files.parse_file(shared_workspace, path, given, identity)

    return parsed


def edges_of(parsed):
    [edges] = parsed.contribution.reports.values()
    return {pair: {str(entry.pmid or "") for entry in entries} for pair, entries in edges.items()}


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet(f"S{len(book.sheetnames)}")
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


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


@settings(max_examples=300)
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
        ("alpha,beta\ngamma,delta\n", "--columns"),
        ("mirna,disease,disease name\nmiR-21,asthma,gout\n", "--columns"),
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
        "miRNA,疾病,备注\nmiR-21,glioma,上调表达\nmiR-22,gout,下调表达\n".encode("gb18030"),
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
    assert ("D005910", "ID1") in edges_of(parse(text, "disease-mrna", layout=Layout(header=False)))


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
    parsed = parse(text, relation, identity, layout=Layout(columns))
    assert set(names) & {end for pair in edges_of(parsed) for end in pair} == {
        *hosts,
        "LETM1",
        "MIRT1",
    }
    assert set(parsed.skipped["reason"]) == {"a miRNA gene"}


def test_options_settle_what_is_ambiguous(parse):
    assert [*edges_of(parse("a,b\nc,d\n", layout=Layout(("2", "1"))))] == [("b", "a"), ("d", "c")]
    german = "Molekül,Krankheit\nmiR-21,asthma\nmiR-155,gout\n"
    assert [len(edges_of(parse(german, layout=Layout(header=h)))) for h in (True, False)] == [2, 3]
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


@pytest.mark.parametrize(
    ("cell", "found"),
    [
        ("12345678; 2345678", ("12345678", "2345678")),
        ("PMID: 12345678", ("12345678",)),
        ("12345678.0", ("12345678",)),
        ("12,345,678", ("12345678",)),
        ("https://pubmed.ncbi.nlm.nih.gov/12345678/", ("12345678",)),
        ("１２３４５６７８", ("12345678",)),
        ("1.23457E+07", ()),
        ("Smith 2019", ()),
        ("10.1038/12345678", ()),
        ("PMC1234567", ()),
    ],
)
def test_pmids_as_people_write_them(cell, found):
    assert pmids(cell) == found


def test_hmdd_v4_and_non_functional_targets(tmp_path, resolver):
    def parsed(text):
        (tmp_path / "file").write_text(text, encoding="utf-8-sig")
        return identify([providers.recognise(reader.read(tmp_path / "file"))], resolver)

    hmdd = parsed(
        'code\tPMID\tmiRNA\tdisease\tdescription\nother\t31234567\thsa-mir-21\tAsthma\t"Up" in 5" of cases\n'
    )
    assert edges_of(hmdd) == {("hsa-mir-21", "D001249"): {"31234567"}}
    by_r = parsed(
        "category\tmir\tdisease\tpmid\tdescription\n1\tother\thsa-mir-21\tAsthma\t31234567\tx\n"
    )
    assert edges_of(by_r) == edges_of(hmdd)
    mirtarbase = parsed(
        "miRTarBase ID,miRNA,Species (miRNA),Target Gene,Target Gene (Entrez ID),Species (Target Gene),"
        "Experiments,Support Type,References (PMID)\n"
        "M1,hsa-miR-21-5p,Homo sapiens,MMAC1,5728,Homo sapiens,x,Functional MTI,1234567\n"
        "M2,hsa-miR-21-5p,Homo sapiens,TP53,7157,Homo sapiens,x,Non-Functional MTI (Weak),1234567\n"
    )
    assert [*edges_of(mirtarbase)] == [("hsa-mir-21", "PTEN")]
    assert mirtarbase.skipped["reason"].tolist() == ["reported as non-functional or negative"]


def test_bombs_are_refused(tmp_path):
    block, path = b"a,b\n" * 2**18, tmp_path / "bomb"
    path.write_bytes(gzip.compress(block) * 4096)
    with pytest.raises(InputError, match="limit of 256 MiB"):
        reader.read(path)
    path.write_bytes(block * 10)
    with pytest.raises(InputError, match="limit of 2,000,000 rows"):
        reader.read(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", block * 257)
    with pytest.raises(InputError, match="limit of 256 MiB"):
        reader.read(path)


def test_utf8_with_only_unusual_signs_is_read_as_utf8(tmp_path):
    (tmp_path / "signs.csv").write_text("mirna,log2fc\nmiR-21,−1.2\nmiR-1,−3\n", "utf-8")
    assert reader.read(tmp_path / "signs.csv").rows[1].cells == ["miR-21", "−1.2"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "UTF-16LE", "cp850"])
def test_a_named_encoding_is_used(tmp_path, encoding):
    (tmp_path / "named.csv").write_text("miR-21,Sjögren\n", encoding)
    assert reader.read(tmp_path / "named.csv", encoding=encoding).rows[0].cells == [
        "miR-21",
        "Sjögren",
    ]
