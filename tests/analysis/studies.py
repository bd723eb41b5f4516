"""Small bake-offs whose every count is known."""

from callbench.analysis.bakeoff import build_bakeoff
from callbench.analysis.scores import score_calls
from callbench.analysis.study import EngineInfo, Study
from callbench.audio.facts import AudioFacts, ChannelFacts
from callbench.formats.folders import find_transcripts
from callbench.records import Call
from callbench.text.rules import Rules


def speech(words=100, errors=0):
    """Text whose first `errors` words are wrong."""
    return " ".join(["garden"] * errors + ["window"] * (words - errors))


def calls_with(errors, words=100):
    """A text for each count of errors, by call ID. None leaves the call out."""
    return {f"c{n:02}": speech(words, count) for n, count in enumerate(errors) if count is not None}


def folder_of(folder, texts, suffix=".txt"):
    folder.mkdir(parents=True, exist_ok=True)
    for call_id, text in texts.items():
        (folder / f"{call_id}{suffix}").write_text(text, encoding="utf-8")
    return folder


def scores_of(root, references, engines, rules=None, suffix=".txt", **options):
    return score_calls(
        find_transcripts(folder_of(root / "references", references, suffix)),
        {
            name: find_transcripts(folder_of(root / f"engine{number}", texts, suffix))
            for number, (name, texts) in enumerate(engines.items())
        },
        rules or Rules(),
        **options,
    )


def bakeoff_of(root, references, hypotheses, rules=None, suffix=".txt", **study):
    defaults = {
        "scope": "holdout",
        "calls": [Call(call_id) for call_id in references],
        "engines": dict.fromkeys(hypotheses, EngineInfo()),
    }
    scores = scores_of(root, references, hypotheses, rules, suffix)
    return build_bakeoff(scores, Study(**defaults | study), rules or Rules())


def contest(root, study=None, **errors):
    """Engines that make the given numbers of errors on calls of 100 words."""
    references = calls_with([0] * len(next(iter(errors.values()))))
    hypotheses = {name: calls_with(counts) for name, counts in errors.items()}
    return bakeoff_of(root, references, hypotheses, **study or {})


def recording(band="narrow", upsampled=False):
    bins = 65 if upsampled or band == "wide" else 33
    levels = tuple(-1.0 * n - (40 if n > 28 and band == "narrow" else 0) for n in range(bins))
    channel = ChannelFacts(
        0, band, 3400 if band == "narrow" else 7500, upsampled, -24, 0, 50, levels
    )
    return AudioFacts("PCM_16", (bins - 1) * 250, 60, 60, None, False, (channel,))
