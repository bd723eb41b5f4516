"""Which engines give confidence. This is all that runs when none does, so it imports little."""

from collections.abc import Mapping
from pathlib import Path

from callbench.formats.transcripts import read_transcript


def with_confidence(hypotheses: Mapping[str, Mapping[str, Path]]) -> dict[str, Mapping[str, Path]]:
    """The engines that scored a word or a turn of any call, each with its transcripts."""
    return {name: files for name, files in hypotheses.items() if any(map(_scored, files.values()))}


def _scored(path: Path) -> bool:
    turns = read_transcript(path).turns
    return any(turn.confidence is not None or turn.word_confidences for turn in turns)
