"""One experiment in the forms that each tool writes gives one matrix, and so one result."""

import shutil
from io import StringIO

import pandas as pd
import pytest

from mirlink import studying
from mirlink.core.errors import InputError
from mirlink.studying import ExpressionOptions, SurvivalOptions
from mirlink.studying.io import expression_files

from support import cohorts
from support.cohorts import SAMPLES, fates, row

MATURES = {
    "hsa-miR-21-5p": "MIMAT0000076",
    "hsa-miR-155-5p": "MIMAT0000646",
    "hsa-miR-210-3p": "MIMAT0000267",
    "hsa-miR-21-3p": "MIMAT0004494",
    "hsa-let-7a-5p": "MIMAT0000062",
}
COUNTS = cohorts.counts().head(5).set_axis(list(MATURES))
BARCODES = [f"TCGA-AB-{number:04}-{'01' if number < 6 else '11'}A" for number in range(12)]


def mirdeep2(counts, shares=(1, 1)):
    """let-7a-5p has two precursors, with these shares of its reads."""
    rows = pd.concat([counts.head(4), *(counts.tail(1) * share for share in shares)])
    about = {
        "#miRNA": rows.index,
        "read_count": 9.0,
        "precursor": [f"hsa-mir-{n}" for n in range(1, 7)],
        "total": 9.0,
    }
    table = pd.concat(
        [pd.DataFrame(about, rows.index), rows, (rows / 7).add_suffix("(norm)")], axis=1
    )
    return table.to_csv(sep="\t", index=False, float_format="%.2f")  # fmt: skip


def isomirs(counts, **about):
    """Two isomiRs for each miRNA, and the first read again for a second precursor."""
    rows = pd.concat([counts // 3, counts - counts // 3]).rename_axis("miRNA").reset_index()
    rows = rows.assign(UID=[f"iso-22-{number}" for number in range(10)], **about)
    return pd.concat([rows, rows.head(1)])[["UID", "miRNA", *about, *counts.columns]]


def mirgff(counts):
    lines = [
        f"chr1\tmiRBasev22\tisomiR\t5\t26\t0\t+\t.\tUID={uid};Name={name};Variant=NA;"
        f"Expression={','.join(map(str, values))};Filter=Pass"
        for uid, name, *values in isomirs(counts).to_numpy()
    ]
    return "\n".join(["## mirGFF3. VERSION 1.1", f"## COLDATA: {','.join(counts.columns)}", *lines])


def mirge_reads(counts):
    rows = isomirs(counts).head(10)
    about = {
        "Sequence": "ACGT",
        "annotFlag": 1,
        "exact miRNA": rows["miRNA"].head(5),
        "mature tRNA": "",
    }
    rows = pd.DataFrame(about | {"isomiR miRNA": rows["miRNA"].tail(5)}).join(rows[SAMPLES])
    return rows.to_csv(index=False) + "TTTT,1,,tRNA-Gly," + ",900" * 12  # fmt: skip


def with_measures(counts):
    measures = {"read_count": counts, "reads_per_million_miRNA_mapped": counts / 7}
    table = pd.concat(measures | {"cross-mapped": counts.map(lambda _: "N")}, axis=1)
    return table.swaplevel(axis=1)[counts.columns]


def tcgabiolinks(counts, joint="_"):
    table = with_measures(counts)
    table.columns = [f"{measure}{joint}{sample}" for sample, measure in table.columns]
    return table.to_csv(index_label="miRNA_ID")


def firehose(counts):
    return with_measures(counts).rename_axis(columns=["Hybridization REF", "miRNA_ID"]).to_csv(sep="\t")  # fmt: skip


def isoforms(counts):
    """The GDC's file for one sample: two isoforms of each strand, and reads of the loop."""
    regions = [f"mature,{MATURES[name]}" for name in counts.index]
    return pd.DataFrame({
        "miRNA_ID": "hsa-mir-21",
        "isoform_coords": "hg38:chr17:1-22:+",
        "read_count": [*counts // 3, *counts - counts // 3, 5000],
        "reads_per_million_miRNA_mapped": 1.5,
        "cross-mapped": "N",
        "miRNA_region": [*regions, *regions, "stemloop"],
    })  # fmt: skip


def hairpins(counts):
    about = {"read_count": counts, "reads_per_million_miRNA_mapped": 1.5, "cross-mapped": "N"}
    return pd.DataFrame(about).to_csv(sep="\t", index_label="miRNA_ID")


def rcc(counts):
    rows = [f"Endogenous1,{name}|0.01,nmiR00001.1,{count}" for name, count in counts.items()]
    head = "<Header>\nFileVersion,1.7\n</Header>\n<Lane_Attributes>\nID,1\nFovCount,555\n</Lane_Attributes>"
    codes = "<Code_Summary>\nCodeClass,Name,Accession,Count\nPositive,POS_A(128),ERCC_00117.1,9000"
    return "\n".join([head, codes, *rows, "</Code_Summary>", "<Messages>", "</Messages>"])


FILES = {
    "miRDeep2": mirdeep2,
    "miRDeep2, through R": lambda c: mirdeep2(c).replace("#miRNA", "X.miRNA").replace("(norm)", ".norm."),
    "miRDeep2, with `norm` in each name": lambda c: mirdeep2(c.add_suffix("_norm")),
    "miRDeep2, retyped": lambda c: mirdeep2(c).replace("(norm)", " NORM"),
    "miRDeep2, weighted": lambda c: mirdeep2(c, (0.25, 0.75)),
    "miRDeep2, its names and counts alone": lambda c: pd.concat([c, c.tail(1) - 1]).to_csv(),
    "mirtop": lambda c: isomirs(c, Variant="NA", iso_5p=0, iso_3p=-1, iso_add=1, iso_snp=0, Cigar="22M").to_csv(sep="\t", index=False),
    "isomiRs": lambda c: isomirs(c, mism=0, add=0, t5=0, t3="a").rename(columns={"UID": "seq", "miRNA": "mir"}).to_csv(index=False),
    "mirtop's GFF": mirgff,
    "miRge's reads": mirge_reads,
    "miRge 2's total": lambda c: pd.concat([c.sum().to_frame("miRNAtotal").T, c]).to_csv(),
    "TCGAbiolinks": tcgabiolinks,
    "TCGAbiolinks, through R": lambda c: tcgabiolinks(c, ".").replace("cross-", "cross."),
    "TCGAbiolinks, names last": lambda c: pd.read_csv(StringIO(tcgabiolinks(c))).iloc[:, ::-1].to_csv(index=False),
    "Firehose": firehose,
    "stacked isoforms": lambda c: pd.concat(isoforms(c[s]).assign(barcode=s) for s in c).to_csv(sep="\t", index=False),
    "stacked counts": lambda c: c.rename_axis("miRNA").reset_index().melt("miRNA", var_name="sample", value_name="count").to_csv(index=False),
    "featureCounts": lambda c: "# Program:featureCounts\n" + c.assign(Chr="chr1", Start=5, End=26, Length=22).to_csv(sep="\t"),
    "nSolver": lambda c: c.assign(**{"Class Name": "Endogenous", "Avg Count": 5.5, "%CV": 3.1, "Positive Flag": 0}).to_csv(),
    "NanoString's collected RCC files": lambda c: (
        "File name,,," + ",".join(f"2024_{s}_0{n}.RCC" for n, s in enumerate(c)) + "\nFOV Count,," + ",555" * 12
        + "\nCode Class,Name,Accession\n" + "".join(f"Endogenous1,{n},x,{','.join(map(str, v))}\n" for n, v in c.iterrows())
    ),
    "NanoString's flags": lambda c: c.rename(index={"hsa-miR-21-5p": "hsa-miR-21 (+++ See Message Below)"}).to_csv(),
    "accessions": lambda c: c.rename(index=MATURES).to_csv(),
    "MirGeneDB": lambda c: c.rename(index={"hsa-miR-21-5p": "Hsa-Mir-21_5p", "hsa-miR-21-3p": "Hsa-Mir-21_3p*"}).to_csv(),
}  # fmt: skip
FOLDERS = {
    "{}/a.mirnas.quantification.txt": hairpins,
    "{}.isoforms.quantification.txt": lambda counts: isoforms(counts).to_csv(sep="\t", index=False),
    "20240101_{}_0{number}.RCC": rcc,
    "{}_counts.txt": lambda counts: counts.to_csv(sep="\t", header=False) + "__no_feature\t7\n",
    "expressed_{}.csv": lambda counts: mirdeep2(counts.to_frame("seq")),
}


@pytest.fixture
def tested(monkeypatch):
    """The counts that reach the count model, whose own results `test_statistics` checks."""
    seen = []

    def record(counts, design):
        seen.append(counts[design.sort_values("case", ascending=False, kind="stable").index])
        return pd.DataFrame({"log2fc": 0.0, "p": 1.0}, counts.index)

    monkeypatch.setattr("mirlink.studying.stats.two_groups.negative_binomial", record)
    return lambda: seen.pop().T.to_dict("list")


@pytest.mark.parametrize("form", FILES)
def test_a_tools_file(compare, tested, form):
    compare(FILES[form](COUNTS))
    assert tested() == COUNTS.T.to_dict("list")


@pytest.mark.parametrize("name", FOLDERS)
def test_a_file_for_each_sample(offline, save, tested, tmp_path, name):
    for number, sample in enumerate(SAMPLES):
        path = tmp_path / "run" / name.format(sample, number=number)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(FOLDERS[name](COUNTS[sample]))
    (tmp_path / "run/log.txt").write_text("Finished without errors.")
    found = studying.expression(offline, tmp_path / "run", save(cohorts.groups()))
    assert tested() == COUNTS.T.to_dict("list")
    assert "No miRNAs could be read from log.txt." in found.notes[: found.findings]


@pytest.mark.parametrize("packed", ["", "zip", "gztar"])
@pytest.mark.parametrize("sheet_is_given", [False, True])
def test_a_download_from_the_gdc(offline, save, tested, tmp_path, packed, sheet_is_given):
    folder, rows = tmp_path / "gdc_download", []
    for number, (sample, barcode) in enumerate(zip(SAMPLES, BARCODES, strict=True)):
        (folder / f"id{number}").mkdir(parents=True)
        for kind, text in {
            "mirnas": hairpins(COUNTS[sample] * 2),
            "isoforms": isoforms(COUNTS[sample]).to_csv(sep="\t", index=False),
        }.items():
            name = f"{99 - number}f.mirbase21.{kind}.quantification.txt"
            (folder / f"id{number}" / name).write_text(text)
            rows.append(
                (f"id{number}", name, barcode[:12], barcode, "Tumor" if number < 6 else "Normal")
            )
    (folder / "MANIFEST.txt").write_text("id\tfilename\n")
    sheet = tmp_path / ("mine.tsv" if sheet_is_given else "gdc_sample_sheet.2024-01-01.tsv")
    columns = ["File ID", "File Name", "Case ID", "Sample ID", "Tissue Type"]
    pd.DataFrame(rows, columns=columns).to_csv(sheet, sep="\t", index=False)
    if packed:
        folder = tmp_path / shutil.make_archive(str(folder), packed, folder)
    studying.expression(offline, folder, sheet if sheet_is_given else None)
    assert tested() == COUNTS.T.to_dict("list")
    if not sheet_is_given:
        clinical = save(cohorts.clinical().assign(sample=[code[:12] for code in BARCODES]))
        found = studying.survival(offline, folder, clinical, SurvivalOptions(["miR-21-5p"]))
        assert found.table["n"].tolist() == [6]


def series_matrix(values, kind="array"):
    accessions = [f"GSM{number}" for number in range(12)]
    states = [f"disease state: {group}" for group in cohorts.groups()["group"]]
    ages = [f"age: {age}" for age in cohorts.annotated_groups()["age"]]
    lines = [
        ["!Series_type", f"Non-coding RNA profiling by {kind}"],
        *[["!Series_summary", "Text."]] * 60,
        ["!Sample_title", *SAMPLES],
        ["!Sample_geo_accession", *accessions],
        ["!Sample_characteristics_ch1", *states[:3], *ages[3:]],
        ["!Sample_characteristics_ch1", *ages[:3], *states[3:]],
        ["!series_matrix_table_begin"],
    ]
    table = values.set_axis(accessions, axis=1).to_csv(sep="\t", index_label="ID_REF", quoting=2)
    return "".join("\t".join(line) + "\n" for line in lines) + table + "!series_matrix_table_end\n"


def test_a_geo_series_brings_its_groups_and_names(offline, save, compare):
    probes = {"hsa-mir-21": "MIMAT0000076_st", "hsa-mir-155": "MIMAT0000100, MIMAT0000681"}
    text = series_matrix(cohorts.intensities().rename(index=probes))
    for found in (studying.expression(offline, save(text)), compare(text)):
        assert row(found, "hsa-miR-21-5p")["p"] == pytest.approx(cohorts.P_OF_MIR21, rel=1e-6)
        merged = row(found, "hsa-miR-29b-3p/hsa-miR-29c-3p")
        assert merged["members"] == ["hsa-mir-29b", "hsa-mir-29c"]
    adjusted = studying.expression(offline, save(text), None, ExpressionOptions(covariates=["age"]))
    by_sheet = compare(groups=cohorts.annotated_groups().drop(columns="batch"), covariates=["age"])
    assert row(adjusted, "hsa-miR-21-5p")["p"] == pytest.approx(row(by_sheet)["p"], rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (series_matrix(cohorts.intensities().head(0)), "supplementary files"),
        (series_matrix(cohorts.intensities().set_axis(range(20))), "platform's own probe ids"),
        (series_matrix(cohorts.intensities(), "RT-PCR"), "does not say of what kind"),
        (hairpins(COUNTS["T-1"]), "give their folder"),
    ],
    ids=["no values", "probe numbers", "qPCR", "one sample"],
)
def test_what_cannot_be_read_names_the_cause(compare, text, cause):
    with pytest.raises(InputError, match=cause):
        compare(text)


def test_a_folder_of_matrices_and_a_damaged_archive_are_refused(save, tmp_path):
    save(COUNTS), save(COUNTS)
    with pytest.raises(InputError, match="Give that file itself"):
        expression_files.read(tmp_path)
    packed = tmp_path.parent / shutil.make_archive(f"{tmp_path}-cut", "gztar", tmp_path)
    packed.write_bytes(packed.read_bytes()[:-60])
    with pytest.raises(InputError, match="cannot be unpacked"):
        expression_files.read(packed)


def test_a_merged_probe_is_one_test_of_all_its_mirnas(compare, follow):
    matrix = cohorts.intensities().rename(index={"hsa-mir-21": "hsa-miR-29b-3p/29c-3p"})
    found = compare(matrix)
    assert len(found.table) == 20
    assert row(found, "hsa-miR-29b-3p/29c-3p")["members"] == ["hsa-mir-29b", "hsa-mir-29c"]
    assert "several miRNAs" in fates(found)["hsa-miR-29b-3p/29c-3p"]
    [followed] = follow(matrix, mirnas=["miR-29c"]).table["p_logrank"]
    assert followed == pytest.approx(cohorts.LOGRANK_OF_MIR21)


@pytest.mark.parametrize(("best", "other"), [("-UMIs", "-READs"), (".readcount", ".tpm")])
def test_a_sample_in_two_units_counts_once(save, best, other):
    table = pd.concat([(COUNTS * 3).add_suffix(other), COUNTS.add_suffix(best)], axis=1)
    values = expression_files.read(save(table.to_csv(index_label="miRNA"))).values
    assert values.to_numpy().tolist() == COUNTS.to_numpy().tolist()
