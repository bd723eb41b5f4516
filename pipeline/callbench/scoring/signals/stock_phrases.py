"""Phrases that models learned from subtitles, and write when they hear nothing."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from callbench.scoring.signals.tracks import Reading, Track
from callbench.text.tokens import split_word

# Nobody says these on a call.
NEVER_SAID = (
    "thanks for watching",
    "thank you for watching",
    "thank you so much for watching",
    "thank you very much for watching",
    "like and subscribe",
    "subscribe to my channel",
    "subscribe to our channel",
    "subscribe to the channel",
    "don't forget to subscribe",
    "see you in the next video",
    "welcome to my channel",
    "welcome back to my channel",
    "hope you enjoyed this video",
    "subtitles by",
    "subs by",
    "captions by",
    "amara.org",
    "transcribed by https://otter.ai",
    "transcription by castingwords",
    "untertitel im auftrag des zdf",
    "untertitelung des zdf",
    "sous-titrage société radio-canada",
    "merci d'avoir regardé cette vidéo",
    "gracias por ver el video",
    "ご視聴ありがとうございました",
    "시청해주셔서 감사합니다",
    "продолжение следует",
)
# Callers do say these, so they count only as a whole turn that the audio does not bear out.
SOMETIMES_SAID = frozenset(
    {"you", "thank you", "thank you very much", "thanks", "bye", "bye bye", "the end"}
)
# No call is only this, whatever the detector hears.
NEVER_ALONE = "you"
# "Thanks for watching the kids" is a person's.
OBJECTS = frozenset("the my our your his her him them out over after it that".split())  # noqa: SIM905
# Granted for each word, and once more for breath.
SLOWEST_WORD_S = 0.6
STRAY_S = 0.5

Phrase = tuple[str, ...]


@lru_cache(maxsize=8)
def _by_first_token(extra: tuple[str, ...]) -> Mapping[str, list[Phrase]]:
    table: dict[str, list[Phrase]] = {}
    for text in (*NEVER_SAID, *extra):
        if phrase := tuple(token for word in text.split() for token in split_word(word, False)):
            table.setdefault(phrase[0], []).append(phrase)
    return table


def stock_readings(track: Track, extra: tuple[str, ...]) -> Iterator[Reading]:
    tokens, table = track.tokens, _by_first_token(extra)
    turn_ends = dict(zip(track.turn_starts, [*track.turn_starts[1:], len(tokens)], strict=False))
    for first, token in enumerate(tokens):
        for phrase in table.get(token, ()):
            end = first + len(phrase)
            if tuple(tokens[first:end]) != phrase:
                continue
            goes_on = end < len(tokens) and end not in turn_ends and tokens[end] in OBJECTS
            if not (phrase[-1] == "watching" and goes_on):
                reason = f"{track.quote(first, end)} is a stock phrase that engines invent."
                yield track.reading("stock_phrase", 1.0, track.place(first, end), reason)
    if set(tokens) == {NEVER_ALONE}:
        reason = f'The only word written is "{NEVER_ALONE}", which engines invent over silence.'
        yield track.reading("stock_phrase", 1.0, track.place(0, len(tokens)), reason)
        return
    for first, end in turn_ends.items():
        if " ".join(tokens[first:end]) in SOMETIMES_SAID and (doubt := _doubt(track, first, end)):
            reason = f"{track.quote(first, end)} is a stock phrase, and {doubt}."
            yield track.reading("stock_phrase", 1.0, track.place(first, end), reason)


def _doubt(track: Track, first: int, end: int) -> str | None:
    start_s, end_s = track.place(first, end)
    if end - first < len(track.tokens):
        heard_s = track.possible.between(start_s - STRAY_S, end_s + STRAY_S)
        return "nobody speaks there" if track.timed and not heard_s else None
    if not track.clear.total_s:
        return "nobody speaks"
    if track.is_buried(0, track.duration_s):
        return "the only text for speech that is buried in noise"
    if track.clear.total_s > SLOWEST_WORD_S * (end - first + 1):
        return f"the only text for {track.clear.total_s:.1f} s of speech"
    return None
