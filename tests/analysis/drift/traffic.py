"""Calls and engines whose true error rates are known."""

import random
from dataclasses import replace

from callbench.analysis.drift.quarter import build_quarter
from callbench.analysis.drift.sides import Side, Sketch
from callbench.analysis.study import EngineInfo, Study
from callbench.config.drift import DriftLimits
from callbench.records import Call
from callbench.text.rules import Rules
from tests.analysis.studies import recording, scores_of

WORDS = ["window", "garden", "table", "water", "house", "paper", "money", "people", "school", "car"]
WORDS += ["door", "night", "story", "light", "music", "road", "office", "market", "letter", "city"]
WER = {"landline": 0.05, "mobile": 0.25, "satellite": 0.5}
EVEN = {"landline": 12, "mobile": 12}
MOSTLY_MOBILE = {"landline": 4, "mobile": 20}


def references(prefix, lines=EVEN):
    """By call ID, which ends in the call's line."""
    ids = [f"{prefix}{n:02}-{line}" for line, count in lines.items() for n in range(count)]
    return {key: " ".join(random.Random(key).choices(WORDS, k=200)) for key in ids}


def line_of(call_id):
    return call_id.partition("-")[2]


def heard(texts, more=0.0, seed=0, wrong="time"):
    """An engine's transcripts, with each line's WER and so much more."""

    def one(key):
        chance, rate = random.Random(f"{seed}{key}"), WER[line_of(key)] + more
        return " ".join(wrong if chance.random() < rate else word for word in texts[key].split())

    return {key: one(key) for key in texts}


def side(root, texts, engines, *, scored=True, audio=None, **sketch):
    calls = [Call(key, {"line": line_of(key)}) for key in texts]
    facts = dict.fromkeys(texts, audio or noisy(-70))
    study = Study("holdout", calls, dict.fromkeys(engines, EngineInfo()), audio=facts)
    usual = {"model": "v1", "words": 200, "confidence": 0.9, "flagged": False} | sketch
    sketches = {
        name: {key: Sketch(False, **usual) if key in own else Sketch(True) for key in texts}
        for name, own in engines.items()
    }
    return Side(study, scores_of(root, texts, engines) if scored else None, sketches)


def noisy(noise_dbfs, band="narrow", codec="PCM_16"):
    facts = recording(band)
    channels = tuple(replace(channel, noise_dbfs=noise_dbfs) for channel in facts.channels)
    return replace(facts, codec=codec, channels=channels)


def quarter(baseline, again, fresh, label="2027Q2", **options):
    return build_quarter(
        label, baseline, again, fresh, rules=Rules(), limits=DriftLimits(), **options
    )
