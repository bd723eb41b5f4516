import csv

from callbench.records import Call
from callbench.reports.bakeoff import write_report
from callbench.reports.pages import environment
from callbench.reports.tables import write_tables
from tests.analysis.studies import contest
from tests.reports.test_report import GOOD, POOR, rows_of


def test_every_table_has_a_file_with_the_exact_figures(tmp_path):
    calls = [Call(f"c{n:02}", {"line": "=1+1" if n < 6 else "main"}) for n in range(20)]
    bakeoff = contest(tmp_path, {"calls": calls}, **{"@a": GOOD, "b": POOR})
    write_report(bakeoff, tmp_path)
    page = (tmp_path / "bakeoff.html").read_text("utf-8")
    assert len(list((tmp_path / "tables").iterdir())) == page.count("<table") > 4
    assert "data-exact" not in page
    thin, _ = rows_of(tmp_path / "tables/bakeoff-wer-by-line.csv")
    assert (thin["Line"], thin["Line calls"], thin["Line note"]) == ("'=1+1", "6", "thin")
    assert float(thin["'@a"]) == round(29 / 600, 6)
    assert float(thin["b low"]) == round(bakeoff.breakdowns[0].groups[0].wer["b"].low, 6)


def test_figures_become_numbers_and_words_stay_words(tmp_path):
    page = environment().from_string("""
        {% from "parts.html" import table %}
        {% for _ in "12" %}{% call table("A/b", ["Name", "Said", "Gap", "Wrong", "Cost"], 1) %}
        <tr><th>007</th><td class="text">-1 &amp; <b>2</b></td>
          <td>−1.5<small>−2.0 to +0.4</small></td>
          <td>3 of 1,200<small>0.1–0.7%</small></td><td>$1,250</td></tr>
        <tr><th>x</th><td class="text">15</td><td colspan="2">not measured</td><td>2.0 min</td></tr>
        {% endcall %}{% endfor %}""")
    for name in ("dev-old.csv", "mine.csv"):
        (tmp_path / name).touch()
    write_tables(page.render(), tmp_path, "dev")
    assert sorted(p.name for p in tmp_path.iterdir()) == [
        "dev-a-b-1.csv",
        "dev-a-b.csv",
        "mine.csv",
    ]
    with (tmp_path / "dev-a-b.csv").open(encoding="utf-8-sig", newline="") as file:
        headings, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
    assert [{h: v for h, v in zip(headings, row, strict=True) if v != ""} for row in rows] == [
        {"Name": "007", "Said": "'-1 & 2", "Gap": -1.5, "Gap low": -2, "Gap high": 0.4}
        | {"Wrong low": 0.001, "Wrong high": 0.007, "Wrong count": 3, "Wrong total": 1200}
        | {"Cost": 1250},
        {"Name": "x", "Said": "15", "Cost": 120}
        | {"Gap note": "not measured", "Wrong note": "not measured"},
    ]
