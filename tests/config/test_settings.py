import pytest

from callbench.config.settings import load_settings
from callbench.errors import InputError

ENGINE = "engines:\n  base: {kind: whisper, model: m}\n"


def load(tmp_path, text):
    (tmp_path / "params.yaml").write_text(text)
    return load_settings(tmp_path / "params.yaml")


def test_all_but_the_engines_has_a_default(tmp_path):
    sample = load(tmp_path, f"sample:\n{ENGINE}").sample
    assert (sample.size, sample.strata, sample.holdout, sample.seed) == (100, (), 0.8, 1)


def test_a_code_keeps_its_leading_zeros(tmp_path):
    text = f"{ENGINE}sample: {{exclude: {{column: queue, values: [007, 12, true, no]}}}}"
    assert load(tmp_path, text).sample.exclude[0].values == ("007", "12", "true", "no")


def test_text_that_looks_like_a_number_or_date_stays_as_typed(tmp_path):
    typed = ["007", "1.10", "2026-01-01", "+441632", "1e5", "0x1F", "1_000"]
    text = f"{ENGINE}run_label: 2026.10\nscoring: {{keywords: [{', '.join(typed)}]}}"
    settings = load(tmp_path, text)
    assert (settings.run_label, list(settings.scoring.keywords)) == ("2026.10", typed)


def test_numbers_in_an_engine_s_options_are_plain_numbers(tmp_path):
    text = "engines: {a: {kind: whisper, model: m, options: {patience: 1.50, best_of: [05]}}}"
    options = load(tmp_path, text).engines["a"].effective()["options"]
    assert repr(options) == "{'patience': 1.5, 'best_of': [5]}"


def test_a_choice_may_be_in_any_case(tmp_path):
    text = "engines: {A: {kind: Whisper, model: M, treatment: MONO}}\nscoring: {normaliser: Plain}"
    assert load(tmp_path, text) == load(
        tmp_path, text.lower().replace("{a:", "{A:").replace("model: m", "model: M")
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{ENGINE}sample: {{size: 1,000}}", "line 3.*a comma starts a new key"),
        (f"{ENGINE}budget_usd: $10", "line 3: budget_usd: write a plain number"),
        (f'{ENGINE}calls: "C:\\Users\\calls.csv"', "line 3.*Windows path"),
        (f"{ENGINE}refrences: x", "line 3: refrences: unknown key. Did you mean 'references'"),
        (f"{ENGINE}sample:\n  Sead: 2", "line 4: sample.Sead: unknown key. Did you mean 'seed'"),
        (f"{ENGINE}sample: {{strata: [{{column: a, band: [1]}}]}}", "Did you mean 'bands'"),
        ("engines:\n  a: {kind: whisper, modle: m}", "engines.a.modle: .* Did you mean 'model'"),
        ("engines:\n  a: {kind: wisper}", "Did you mean 'whisper'"),
        ("engines:\n  a: {model: m}", "add a kind"),
        ("engines:\n  a; rm x: {kind: files, path: p}", "rename 'a; rm x'"),
        (f"{ENGINE}sample: {{holdout: 80}}", "sample.holdout: .* less than or equal to 1, not 80"),
        (f"{ENGINE}sample:\n\tsize: 3", "line 4.*spaces, not tabs"),
        (f"{ENGINE}{ENGINE}", "line 3.*duplicate key"),
        ("engines:\n  2027: {kind: files, path: p}", "name 2027 as text; put it in quotes"),
        ("", "engines: this is required"),
        ("- a list", "keys and values"),
    ],
)
def test_a_fault_is_named_with_its_place_and_remedy(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)
