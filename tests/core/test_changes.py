from hypothesis import given
from hypothesis import strategies as st

from mirlink.core.changes import Change
from mirlink.core.reports import Entry, Report
from mirlink.core.schema import MIRNA_DISEASE

reports = st.builds(
    Report,
    st.sampled_from(["miR-1", "MIR1"]),
    st.just("gout"),
    pmid=st.sampled_from([None, 11, 22]),
    year=st.none(),
    kind=st.none(),
    text=st.sampled_from([None, "It rose."]),
    arm=st.sampled_from([None, "5p"]),
    direction=st.sampled_from([None, "up", "down"]),
)
pairs = st.sampled_from([("a", "x"), ("a", "y"), ("b", "x")])
entries = st.sets(
    st.builds(
        Entry, pairs, st.just("lab"), st.just(""), st.sampled_from(["known", "reported"]), reports
    )
)


def facts(entries):
    """Each thing that the entries say of a pair."""
    said = ((e.pair, value) for e in entries for value in (e.tier, *e.report[2:]))
    return {fact for fact in said if fact[1]}


@given(old=entries, new=entries)
def test_putting_back_what_was_withdrawn_loses_nothing(old, new):
    change = Change.between("lab", MIRNA_DISEASE, old, new)
    restored = new | {*change.withdrawn}
    assert facts(old) <= facts(restored)
    assert not Change.between("lab", MIRNA_DISEASE, old, restored).withdrawn
    lost = [value for _, value in facts(old) - facts(new)]
    assert change.removed == lost.count("known") + lost.count("reported")
    assert change.removed_papers == len({11, 22} & {*lost})


def test_another_spelling_or_more_detail_withdraws_nothing():
    old, new = (
        [Entry(("a", "x"), "lab", "", "known", report)]
        for report in (Report("miR-1", "gout", 11), Report("MIR1", "Gout", 11, direction="up"))
    )
    assert not Change.between("lab", MIRNA_DISEASE, old, new).withdrawn
    assert Change.between("lab", MIRNA_DISEASE, new, old).withdrawn == new
