import random
from pathlib import Path

import pytest

from callbench import score
from callbench.analysis.reference_check import Evidence, check_reference
from callbench.audio.facts import AudioFacts, ChannelFacts
from callbench.corpus.style_guide import parse_guide
from callbench.formats.folders import find_transcripts
from callbench.formats.transcripts import parse_transcript, read_transcript
from callbench.text.rules import Rules

GUIDE = (Path(__file__).parents[2] / "style-guide.md").read_text()
WORDS = "red green blue black white pink brown gold silver purple orange yellow".split()  # noqa: SIM905


def talk(count, seed=1):
    return " ".join(random.Random(seed).choices(WORDS, k=count))


def audio(*speech_s, duplicated=False):
    channels = (
        ChannelFacts(i, "narrow", 3400, False, -20, 0, s, ()) for i, s in enumerate(speech_s)
    )
    return AudioFacts("pcm", 8000, 300, 300, None, duplicated, tuple(channels))


def check(reference, *heard, guide=GUIDE, **known):
    said, *others = (parse_transcript(text, ".txt", "") for text in (reference, *heard))
    evidence = Evidence(said, {f"e{i}": other for i, other in enumerate(others)}, **known)
    return check_reference(evidence, parse_guide(guide), Rules())


def kinds(*texts, **known):
    return [finding.kind for finding in check(*texts, **known)]


def test_all_that_the_guide_asks_for_is_free_of_errors_and_findings():
    tags = " ".join(sorted(parse_guide(GUIDE).tags))
    typed = (
        f"System: Please hold.\nAgent: Um, it was fif- fifteen dollars forty. {tags}\n"
        "Voice: Dinner!\nCaller: Mm-hmm, four one seven, double two, oh nine. S M I T H.\n"
    )
    heard = "please hold it was $15.40 dinner mhm 417-2209 S-M-I-T-H"
    assert len(parse_guide(GUIDE).tags) == 8
    assert score(parse_transcript(typed, ".txt", "").text, heard).errors == 0
    assert check(typed) == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("it was [dog barks] fine", ["unknown tag"]),
        ("it was <unk>, then <unk> and <UNK>.", ["unknown tag"]),
        ("ask for Smith (spelling?) today", ["note"]),
        ("ask for [Smith today", ["note"]),
        ("ask for ??? today", ["note"]),
        ("it was fif... fifteen", ["partial word"]),
        ("it was fif-- fifteen", ["partial word"]),
        ("it was [Noise], <noise> [unintelligible 01:12] (415) 555-0192", []),
        ("I was-- it... it's the... they said the thing: really??", []),
    ],
)
def test_departures(text, found):
    assert kinds(text) == found


def test_a_label_that_stayed_in_the_speech_is_found():
    stm = parse_transcript("c A agent 0.0 1.0 Agent: hello\n", ".stm", "")
    (finding,) = check_reference(Evidence(stm), parse_guide(GUIDE), Rules())
    assert (finding.kind, finding.place) == ("speaker label", "turn 1, word 1 (0:00)")


def test_an_edited_guide_changes_the_check():
    guide = "Use `<dog barks>` and [cough]. See [noise](noise.html). Figures are **not** allowed."
    found = check("[dog barks] [cough] [noise] $15 or 16", guide=guide)
    assert [(finding.text, finding.place) for finding in found] == [
        *(("[noise]", "turn 1, word 4"), ("$15", "turn 1, word 5 and 1 other place"))
    ]


def test_too_few_words_for_the_speech():
    assert kinds(talk(40), audio=audio(30, 30)) == kinds("", audio=audio(60)) == ["too few words"]
    assert kinds(talk(40), audio=audio(30, 30, duplicated=True)) == []
    assert kinds("[silence]", audio=audio(3)) == []
    assert kinds(talk(40), talk(42), audio=audio(200)) == []  # hold music with singing
    assert "too few words" in kinds(talk(50), talk(100), talk(100), audio=audio(33))
    assert kinds(talk(40), talk(41), talk(400), audio=audio(15)) == []  # one engine loops


def test_a_copy_of_an_engine_is_suspect_only_when_long():
    assert kinds(talk(60), talk(60)) == ["untouched draft"]
    assert kinds(talk(10), talk(10)) == kinds(talk(60) + ".", talk(60)) == []


def test_a_number_takes_three_engines_that_agree():
    said, heard, other = (f"{talk(9)} {n} pounds {talk(9, 2)}" for n in ("fifty", "15", "sixty"))
    (finding,) = check(said, heard, heard, heard.replace("15", "fifteen"))
    assert (finding.place, finding.text) == ("turn 1, word 10", "fifty")
    assert finding.reason.startswith("All 3 engines heard")
    assert kinds(said, heard, heard) == kinds(said, heard, heard, other) == []
    assert kinds(said, heard, heard, said) == []


def test_a_skipped_passage_is_found_though_engines_differ_within_it():
    passage = "could you also tell me when the next payment will leave my account"
    heard = f"{talk(40)} {passage} {talk(40, 2)}"
    (finding,) = check(f"{talk(40)} {talk(40, 2)}", heard, heard.replace("leave", "leaf"))
    assert (finding.place, "reference lacks" in finding.reason) == ("turn 1, word 41", True)


def test_overlap_repeats_and_unintelligible_speech_are_no_disagreement():
    aside = "yes that is quite right"
    heard = f"{talk(10)} {aside} {talk(15, 2)} {talk(10, 3)}"
    for said in (
        f"{talk(10)} {talk(15, 2)} {aside} {talk(10, 3)}",
        heard.replace(aside, "[unintelligible]"),
        heard.replace(aside, f"yes yes that that is {aside}"),
    ):
        assert kinds(said, heard, heard, heard) == []


def test_another_calls_reference_is_one_finding():
    (finding,) = check("I would like to pay my bill today " * 5, talk(40), talk(40))
    assert "another call's" in finding.reason


def test_real_references_raise_few_alarms(shared):
    corpus = shared / "corpora/bank-calls"
    heard = find_transcripts(corpus / "engines/corpus-asr")
    for call_id, path in find_transcripts(corpus / "references").items():
        evidence = Evidence(read_transcript(path), {"asr": read_transcript(heard[call_id])})
        found = check_reference(evidence, parse_guide(GUIDE), Rules())
        assert {finding.kind for finding in found} <= {"unknown tag"}
