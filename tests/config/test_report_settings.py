import pytest

from callbench.config.report import Report
from callbench.config.settings import load_settings
from callbench.errors import InputError


@pytest.fixture
def load(tmp_path):
    def read(text):
        path = tmp_path / "params.yaml"
        path.write_text(f"engines:\n  a: {{kind: files, path: a}}\nreport:\n  {text}\n", "utf-8")
        return load_settings(path).report

    return read


@pytest.mark.parametrize("typed", ["4%", "0.04", "4 %", "'4,0%'", "4 per cent", ".04"])
def test_four_errors_in_a_hundred_words_may_be_typed_several_ways(load, typed):
    assert load(f"requirements: {{wer: {typed}}}").requirements.wer == 0.04


@pytest.mark.parametrize("typed", ["1200000", "1,200,000", "1.2M", "1200k", "1 200 000", "1.2e6"])
def test_so_may_a_volume(load, typed):
    assert load(f"calls_per_year: {typed}").calls_per_year == 1_200_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("requirements: {wer: 4}", "with a per cent sign, as 4%"),
        ("requirements: {wer: 0.04%}", "as 4%"),
        ("requirements: {wer: 0.5}", "0.5% or 50%"),
        ("requirements: {invented_text: 0.1}", "0.1% or 10%"),
        ("requirements: {slot_errors: 1}", "1% or 100%"),
        ("requirements: {slot_errors: -2%}", "plain number"),
        ("requirements: {wer: true}", "plain number"),
        ("requirements: {slots: 2%}", "unknown key"),
        ("advertised_wer: {a: 95%}", "looks like an accuracy"),
        ("calls_per_year: 250.000", "no point between the thousands"),
        ("usd_per_minute: {a: '0,006'}", "plain number"),
        ("usd_per_minute: {a: 0.36/hour}", "plain number"),
        ("usd_per_minute: {a: 12000}", "too much for one minute"),
        ("{calls_per_year: 500,000}", "a comma inside braces"),
        ("requirements: {usd_per_year: 40,000}", "a comma inside braces"),
        ("usd_per_minute: {a: 0,006}", "a comma inside braces"),
        ("minutes_per_call: 270", "in minutes"),
        ("{minutes_per_year: 1M, calls_per_year: 5k}", "not both"),
    ],
)
def test_what_could_be_read_two_ways_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_dumped_settings_load_again(load):
    report = load("{requirements: {invented_text: 0.5%, wer: 7%}, usd_per_year: {a: $12k, b: 0}}")
    assert report.usd_per_year == {"a": 12_000, "b": 0}
    assert Report.model_validate(report.model_dump(mode="json")) == report
