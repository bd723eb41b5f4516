from callbench.analysis.drift.columns import Described, common_strata


def log(strata=(), **columns):
    """Each column is a string with a letter for each call."""
    by_call = {name: dict(zip(map(str, range(24)), v, strict=True)) for name, v in columns.items()}
    named = {name: by_call.pop(name) for name in strata}
    return Described(list(map(str, range(24))), named, by_call)


def chosen(old, new):
    (first, second), caveat = common_strata(old, new)
    assert list(first) == list(second)
    return list(first), caveat


def test_named_strata_are_taken_however_thin_and_alone():
    side = log(["sector"], sector="abcdefghijkl" * 2, line="ab" * 12)
    assert chosen(side, side) == (["sector"], None)


def test_the_column_whose_mix_moved_is_allowed_for_before_the_calls_run_out():
    same = {"queue": "abcd" * 6, "site": "abc" * 8}
    old, new = log(**same, line="a" * 18 + "b" * 6), log(**same, line="a" * 6 + "b" * 18)
    assert chosen(old, new)[0][0] == "line"


def test_a_column_that_matches_no_calls_is_no_stratum():
    names, caveat = chosen(log(month="ab" * 12), log(month="cd" * 12))
    assert names == [] and "not grouped into strata" in caveat


def test_a_column_on_one_side_only_is_named():
    assert "by line" in chosen(log(line="ab" * 12), log())[1]
