"""From each probe's result to the grid, the repeated runs and the voice detector's effect."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import permutations

import numpy as np
import pyarrow as pa

from callbench.analysis.experiments import paired_effect
from callbench.analysis.findings import Effect, Rate
from callbench.analysis.privacy.disclosure import echoes, own_words
from callbench.analysis.privacy.personal import is_personal, scrubbed, words_of
from callbench.analysis.probes.findings import (
    DetectorEffect,
    ProbeCell,
    ProbeFindings,
    ProbeRow,
    Runs,
    Summary,
    Written,
)
from callbench.analysis.study import EngineInfo, Study
from callbench.arrays import texts
from callbench.stats.intervals import Design, clean_trials_needed, wilson
from callbench.stats.resampling import Floats
from callbench.stress.clips import CLASSES, Family
from callbench.stress.results import Fault, ProbeResult, Switch

# Enough for a sentence, and what was invented after it. The review folder has the whole.
SHOWN_CHARACTERS = 160
SHOWN_ANSWERS = 30
_FAMILIES: tuple[Family, ...] = ("no speech", "speech", "repeated", "distant")

Results = Sequence[ProbeResult]


def probe_findings(
    study: Study, design: Design, errors: Mapping[str, Floats], words: Floats
) -> ProbeFindings | None:
    """`errors` and `words` are those of the calls."""

    def effect(first: str, second: str) -> Effect | None:
        return paired_effect(design, np.array([errors[first], errors[second]]), words, study.looks)

    if not (settings := study.probes):
        return None
    asked = {name: info for name, info in sorted(study.engines.items()) if info.probes}
    detector = list(_detector(asked, effect))
    # An entry whose twin is listed has these answers under the twin's name.
    pairs = ((pair.without_entry, pair.with_entry) for pair in detector)
    twinned = {name for pair in pairs if all(pair) for name in pair}
    return ProbeFindings(
        seed=settings.seed,
        distant_voices=settings.distant_voices,
        promise=settings.promise,
        clean_clips_needed=clean_trials_needed(settings.promise),
        rows=list(_rows({name: _round(info) for name, info in asked.items()})),
        written={n: _written(info, switched_too=n not in twinned) for n, info in asked.items()},
        runs={name: _runs(info) for name, info in asked.items() if _round(info, 2)},
        detector=detector,
    )


def _round(info: EngineInfo, run: int = 1, *, switched: bool = False) -> Results:
    return [one for one in info.probes if (one.run, bool(one.switched)) == (run, switched)]


def _fault(result: ProbeResult) -> Fault | None:
    return result.judgement.fault if result.judgement else None


def _cell(results: Results) -> ProbeCell:
    answered = sum(result.judgement is not None for result in results)
    faults = Counter(filter(None, map(_fault, results)))
    wrong = Rate(faults.total(), answered, *(wilson(faults.total(), answered) if answered else ()))
    return ProbeCell(wrong, len(results) - answered, dict(faults))


def _title(probe_class: str) -> str:
    return CLASSES[probe_class].title if probe_class in CLASSES else probe_class.capitalize()


def _rows(engines: Mapping[str, Results]) -> Iterator[ProbeRow]:
    """From the first run alone: hearing a clip again makes no new clip."""

    def row(own: bool, family: Family, probe_class: str | None) -> ProbeRow:
        cells = {
            name: _cell(chosen)
            for name, results in engines.items()
            if (
                chosen := [
                    one
                    for one in results
                    if (one.own, one.family) == (own, family)
                    and probe_class in (None, one.probe_class)
                ]
            )
        }
        title = _title(probe_class) if probe_class else "All with no speech"
        if probe_class and probe_class not in CLASSES and is_personal(probe_class):
            probe_class = title = f"Your class #{classes.index(probe_class) + 1}"
        return ProbeRow(probe_class, title, family, own, cells)

    present = dict.fromkeys((r.own, r.family, r.probe_class) for e in engines.values() for r in e)
    for own in (False, True):
        for family in _FAMILIES:
            classes = [key[2] for key in present if key[:2] == (own, family)]
            if family == "no speech" and len(classes) > 1:
                yield row(own, family, None)
            yield from (row(own, family, name) for name in classes)


def _written(info: EngineInfo, *, switched_too: bool) -> list[Written]:
    """Shipped clips only: on the user's own, an engine may have heard a real person."""
    private, order = own_words(info.settings), list(CLASSES)
    answers = Counter(
        (bool(one.switched), order.index(one.probe_class), fault, judged.copies, _short(one.text))
        for one in info.probes
        if not one.own and (switched_too or not one.switched)
        if (judged := one.judgement) and (fault := judged.fault)
    )
    commonest = sorted(answers, key=lambda key: (key[0], -answers[key]))[:SHOWN_ANSWERS]
    found = []
    for key in sorted(commonest, key=lambda key: key[:2]):
        switched, at, fault, copies, text = key
        detector = not info.settings.get("vad") if switched else None
        # A model that was tuned on real calls may recite them. The script is ours, and nobody's.
        script = {w for one in CLASSES[order[at]].script for w in words_of(one.text)}
        shown = None if echoes(text, private) else scrubbed(text, script)
        found.append(Written(_title(order[at]), fault, shown, copies, answers[key], detector))
    return found


def _short(text: str) -> str:
    """Both ends are kept, since inventions tend to follow the speech."""
    text, half = "".join(filter(str.isprintable, text)), SHOWN_CHARACTERS // 2
    if len(text) <= SHOWN_CHARACTERS:
        return text
    return f"{text[:half].rsplit(' ', 1)[0]} … {text[-half:].split(' ', 1)[-1]}"


def _answered_by_all(rounds: Sequence[Results]) -> list[Results]:
    answered = [{(one.own, one.clip) for one in results if one.judgement} for results in rounds]
    common = set.intersection(*answered)
    return [[one for one in results if (one.own, one.clip) in common] for results in rounds]


def _wer(results: Results) -> float | None:
    judged = [result.judgement for result in results if result.judgement]
    words = sum(one.ref_words for one in judged)
    return sum(one.errors for one in judged) / words if words else None


def _runs(info: EngineInfo) -> Runs:
    count = max(result.run for result in info.probes)
    rounds = _answered_by_all([_round(info, run) for run in range(1, count + 1)])
    wrong = Counter((one.own, one.clip) for results in rounds for one in results if _fault(one))
    always = sum(times == count for times in wrong.values())
    wers = [wer for results in rounds if (wer := _wer(results)) is not None]
    return Runs(count, len(rounds[0]), always, len(wrong) - always, wers)


def _summary(results: Results) -> Summary:
    families: dict[Family, list[ProbeResult]] = defaultdict(list)
    for result in results:
        families[result.family].append(result)
    speech = [*families["speech"], *families["repeated"]]
    return Summary(_cell(families["no speech"]).wrong, _cell(speech).wrong, _wer(speech))


def _detector(
    engines: Mapping[str, EngineInfo], effect: Callable[[str, str], Effect | None]
) -> Iterator[DetectorEffect]:
    def sides(*rounds: Results) -> tuple[Summary, Summary]:
        without, with_detector = map(_summary, _answered_by_all(rounds))
        return without, with_detector

    additions: dict[Switch, dict[str, object]] = {
        "vad": {"vad": True},
        "remove_silence": {"treatment": "remove_silence"},
    }
    listed: set[str] = set()
    for (bare, first), (guarded, second) in permutations(engines.items(), 2):
        for switch, added in additions.items():
            if not added.keys() & first.settings and second.settings == {**first.settings, **added}:
                listed |= {bare, guarded}
                both = sides(_round(first), _round(second))
                yield DetectorEffect(switch, bare, guarded, *both, effect(bare, guarded))
    for name, info in engines.items():
        switched = _round(info, switched=True)
        if name in listed or not (switched and (means := switched[0].switched)):
            continue
        if info.settings.get("vad"):
            yield DetectorEffect(means, None, name, *sides(switched, _round(info)), None)
        else:
            yield DetectorEffect(means, name, None, *sides(_round(info), switched), None)


def probe_review(engines: Mapping[str, EngineInfo]) -> dict[str, pa.Table]:
    """A table of every answer in full, if there is any. It names and quotes the user's clips."""
    rows = [(name, one) for name, info in sorted(engines.items()) for one in info.probes]
    results = [one for _, one in rows]
    columns: dict[str, Iterable[str]] = {
        "engine": (name for name, _ in rows),
        "source": ("own" if one.own else "shipped" for one in results),
        "class": (one.probe_class for one in results),
        "clip": (one.clip for one in results),
        "run": ("detector switched" if one.switched else str(one.run) for one in results),
        "result": (_fault(one) or ("clean" if one.judgement else "no answer") for one in results),
        "text": (one.text for one in results),
        "failure": (one.failure or "" for one in results),
    }
    table = pa.table({name: texts(list(values)) for name, values in columns.items()})
    return {"probes": table} if rows else {}
