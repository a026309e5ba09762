"""No table with p-values passes for a list of all its rows."""

import pytest

from mirlink.core.errors import InputError
from mirlink.studying.io.selections import Cuts, select
from mirlink.studying.result import Draft

ROWS = "miR-21-5p,2,0.001\nmiR-21-3p,0.1,0.9\nmiR-9,-2,0.002\n"


def selected(path, **cuts):
    return select("mirna", path, None, Cuts(**cuts), None, None, Draft())


@pytest.mark.parametrize(
    "header",
    [
        ",log2FoldChange,padj",
        "miRNA,logFC,PValue",
        "miRNA,Fold change,FDR",
        "ID,logFC_IPF_vs_ctrl,adj.P.Val_IPF_vs_ctrl",
        "Supplementary table\nmiRNA,score,P-value (t test)",
    ],
)
def test_the_significant_rows_are_the_list(save, header):
    found = selected(save(f"{header}\n{ROWS}"))
    assert found.names == ["miR-21-5p", "miR-9"]
    assert found.background == ["miR-21-5p", "miR-21-3p", "miR-9"]


def test_the_table_of_an_expression_study_keeps_its_arms(save):
    text = "mirna,arm,name,log2fc,padj\nhsa-mir-21,3p,hsa-miR-21-3p,2,0.01\n"
    assert selected(save(text)).names == ["hsa-miR-21-3p"]


def test_a_title_about_the_fdr_makes_no_table_of_results(save):
    assert selected(save("Hits, FDR 5%\nmiR-21\nmiR-9\n")).names == ["miR-21", "miR-9"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("miRNA,padj_A,padj_B\nmiR-21,0.01,0.5\n", "has both padj_A, padj_B"),
        (f"miRNA,Fold change,FDR\n{ROWS}", "no column of log2 fold changes"),
        ("miR-21\nmiR-9\n", "need a table of results"),
    ],
)
def test_cuts_that_cannot_be_applied_are_refused(save, text, cause):
    with pytest.raises(InputError, match=cause):
        selected(save(text), change="up")


@pytest.mark.parametrize(
    ("heading", "hit", "miss"),
    [
        ("-log10(padj)", "5", "0.02"),
        ("neg_log10_p", "5", "0.02"),
        ("Benjamini", "0.01", "0.9"),
        ("p (raw),p (adjusted)", "0.001,0.01", "0.01,0.9"),
        ("padj,-log10(padj)", "0.01,2", "0.9,0.05"),
        ("FDR", "<0.05", "0.9"),
        ("FDR", "1.2 × 10−5**", "0.9"),
    ],
)
def test_p_values_are_read_as_papers_print_them(save, heading, hit, miss):
    text = f"miRNA,log2FC,{heading}\nmiR-21,2,{hit}\nmiR-9,0.1,{miss}\n"
    assert selected(save(text)).names == ["miR-21"]


def test_rows_that_are_marked_as_unchanged_make_no_list(save):
    with pytest.raises(InputError, match="only the rows that changed"):
        selected(save("miRNA,log2FC,significant\nmiR-21,2,yes\nmiR-9,0.1,no\n"))
    assert selected(save("miRNA,regulation\nmiR-21,up\nmiR-9,down\n")).names == ["miR-21", "miR-9"]
