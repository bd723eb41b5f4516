import pytest

from callbench.analysis.privacy.log_columns import is_breakdown


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("direction", ["inbound", "outbound"]),
        ("Sector", ["Conglomerate", "Industrial Goods"]),
        ("sample_rate", ["8000", "44100"]),
        ("customerType", ["SME", "Retail"]),
        ("transferred", ["yes", "no"]),
        ("outcome", ["resolved", "n/a"]),
        ("env", ["quiet", "noisy"]),
    ],
)
def test_categories_become_breakdowns(heading, values):
    assert is_breakdown(heading, values * 5)


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("agent", ["Bill", "Mark"]),
        ("AgentName", ["Will", "Grace"]),
        ("advisor", ["Priya Nair", "Tom Okafor"]),
        ("col7", ["priya", "okafor"]),
        ("account_id", ["1", "2"]),
        ("line", ["020 7946 0958", "555-010-0199"]),
        ("source", ["ann@example.com", "bob@example.com"]),
        ("source", ["calls/a.wav", "b.wav"]),
        ("reason", ["she said that her card was stolen", "other"]),
        ("direction", ["inbound"]),
        ("queue", [f"q{n}" for n in range(13)]),
    ],
)
def test_people_numbers_paths_and_prose_never_do(heading, values):
    assert not is_breakdown(heading, values * 5)
