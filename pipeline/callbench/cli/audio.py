"""`callbench audio`: what recordings claim to be, and what they hold."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from callbench.audio.facts import AudioFacts, ChannelFacts
from callbench.console import PROGRESS_FROM, progress, say
from callbench.errors import InputError

HEADINGS = ("Channel", "Band", "Bandwidth", "Level", "Clipped", "Speech")


def audio(
    files: Annotated[
        list[Path], typer.Argument(help="Recordings, or folders of them.", show_default=False)
    ],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a JSON list, with one object for each channel.")
    ] = False,
) -> None:
    """Check recordings: phone band or wideband, level, clipping, speech and overlap."""
    from callbench.audio.check import check_each
    from callbench.formats.recording_files import recordings_among

    files = recordings_among(files)
    checked, errors = [], []
    results = check_each(files)
    if len(files) >= PROGRESS_FROM:
        results = progress(results, len(files), "Checking")
    for path, result in zip(files, results, strict=True):
        if isinstance(result, InputError):
            errors.append(result)
        else:
            checked.append((path, result))

    if as_json:
        rows = [row for path, facts in checked for row in _rows(path, facts)]
        print(json.dumps(rows, indent=1, allow_nan=False))
    elif checked:
        typer.echo("\n\n".join(_table(path, facts) for path, facts in checked))
    for failure in errors:
        say(f"Error: {failure}")
    if errors:
        raise typer.Exit(2)


def _rows(path: Path, facts: AudioFacts) -> list[dict[str, object]]:
    call = {**asdict(facts), "channels": len(facts.channels)}
    return [{"file": str(path), **asdict(channel), **call} for channel in facts.channels]


def _table(path: Path, facts: AudioFacts) -> str:
    summary = [facts.codec, f"{facts.rate_hz:,} Hz", f"{facts.duration_s:,.1f} s"]
    if facts.wrong_header:
        summary[-1] += f" (the header suggests {facts.header_duration_s:,.1f} s)"
    if facts.duplicated_channels:
        summary.append("channels are duplicates")
    if facts.overlap_s is not None:
        summary.append(f"{facts.overlap_s:,.1f} s of overlap")
    lines = [f"{typer.format_filename(path)}: {', '.join(summary)}"]
    for cells in (HEADINGS, *map(_cells, facts.channels)):
        lines.append("  {:<9}{:<17}{:>11}{:>13}{:>9}{:>11}".format(*cells))
    return "\n".join(lines)


def _cells(facts: ChannelFacts) -> tuple[str, ...]:
    return (
        str(facts.channel),
        f"{facts.band}, upsampled" if facts.upsampled else facts.band,
        "-" if facts.bandwidth_hz is None else f"{facts.bandwidth_hz:,.0f} Hz",
        "-" if facts.level_dbfs is None else f"{facts.level_dbfs:.1f} dBFS",
        f"{facts.clipped_share:.2%}",
        f"{facts.speech_s:,.1f} s",
    )
