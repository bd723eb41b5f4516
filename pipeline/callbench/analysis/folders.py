"""A study of folders of transcripts, with no workspace and no sample of our own."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from callbench import __version__
from callbench.analysis.scorer import scorer_code
from callbench.analysis.study import EngineInfo, Study
from callbench.errors import InputError, counted, listing
from callbench.files import write_text
from callbench.formats.copies import check_not_renamed, spare_copies
from callbench.formats.folders import SUFFIXES, Contents, Files, contents, match_ids
from callbench.records import Call
from callbench.text.rules import NORMALISER_VERSION, Rules


@dataclass(frozen=True)
class Folders:
    references: Mapping[str, Path]
    hypotheses: Mapping[str, Mapping[str, Path]]
    study: Study
    # For the terminal only, since they name calls and files.
    warnings: Sequence[str]
    # Where the references, each engine's transcripts and the call log are, for a later review.
    sources: Mapping[str, object]


def gather(
    reference_folder: Path,
    engine_folders: Mapping[str, Path],
    log: Path | None = None,
    strata: Sequence[str] = (),
    drafter: str | None = None,
) -> Folders:
    """Every call with a reference is scored. The log only describes those calls."""
    warnings: list[str] = []
    notes: list[str] = []
    typed = _contents(reference_folder)
    references = typed.transcripts
    if not references:
        raise InputError(
            f"{reference_folder} holds no references. Name each <call_id>.<format>, where the "
            f"format is one of {', '.join(SUFFIXES)}."
        )
    if unreadable := typed.unreadable:
        warnings.append(
            f"Not scored, being in no format that callbench reads: {listing(unreadable, 5)}."
        )
    listed = {name: _contents(folder) for name, folder in engine_folders.items()}
    if spare := spare_copies(references.texts, [c.transcripts.texts for c in listed.values()]):
        warnings.append(f"Not scored, being copies of other references: {listing(spare)}.")
        references = Files(
            {key: file for key, file in references.texts.items() if key not in spare}
        )
    hypotheses = {}
    for name, folder in engine_folders.items():
        written = listed[name]
        found = written.transcripts.texts
        match = match_ids(references, found)
        if not match.matched:
            holds = f"Its IDs are {listing(found, 3)}" if found else "It holds no transcripts"
            raise InputError(
                f"Engine '{name}' has no transcript of any call in {folder}. {holds}, and the "
                f"references are of {listing(references, 3)}. Name each file <call_id>.<format>."
            )
        if match.missing:
            _check_readable(written, match.missing)
            check_not_renamed(match.missing, {key: found[key] for key in match.unmatched})
            warnings.append(
                f"{name}: no transcript of {counted(len(match.missing), 'call')}, counted as "
                f"failed: {listing(match.missing)}."
            )
        if match.unmatched:
            left_out = f"{name}: {counted(len(match.unmatched), 'transcript')} with no reference"
            warnings.append(f"{left_out}, not scored: {listing(match.unmatched)}.")
            notes.append(f"{left_out}, and so not scored.")
        hypotheses[name] = Files(match.matched)
    calls = list(map(Call, references))
    study = Study("folders", calls, dict.fromkeys(hypotheses, EngineInfo()), notes=notes)
    if drafter:
        drafted_by = dict.fromkeys(references, drafter)
        study = replace(study, drafted_by=drafted_by, declared_drafter=drafter)
    if log:
        from callbench.analysis.folder_log import described  # slow to import

        study = described(study, references, log, strata, warnings)
    sources = {
        "references": str(reference_folder.resolve()),
        "engines": {name: str(folder.resolve()) for name, folder in engine_folders.items()},
        "calls": log and str(log.resolve()),
    }
    return Folders(references, hypotheses, study, warnings, sources)


def transcripts_in(folder: Path) -> dict[str, Path]:
    return dict(_contents(folder).transcripts)


def _contents(folder: Path) -> Contents:
    found = contents(folder)
    if found.unreadable and not found.transcripts:
        raise _unreadable(found.unreadable)
    return found


def _check_readable(written: Contents, missing: Sequence[str]) -> None:
    """A transcript that we cannot read is no failure of the engine's."""
    unreadable = {path.stem: path for path in written.unreadable}
    if files := match_ids(missing, unreadable).matched:
        raise _unreadable(list(files.values()))


def _unreadable(files: Sequence[Path]) -> InputError:
    return InputError(
        f"Cannot read {listing(files, 3)}. Save transcripts as one of {', '.join(SUFFIXES)}."
    )


def write_run(folders: Folders, rules: Rules, folder: Path) -> None:
    """The rules and the description of the calls, which the score tables do not hold."""
    study = folders.study
    described = [call for call in study.calls if call.strata or call.cluster]
    run = {
        "version": __version__,
        "normaliser_version": NORMALISER_VERSION,
        "scorer_code": scorer_code(),
        "rules": asdict(rules),
        "synthetic": study.synthetic,
        "drafted_by": study.declared_drafter,
        "calls": {c.call_id: {"strata": c.strata, "cluster": c.cluster} for c in described},
        "breakdowns": study.breakdowns,
        "shown_as": study.shown_as,
        "sources": folders.sources,
    }
    # On one line, since Python indents JSON five times more slowly and every call may be listed.
    write_text(folder / "run.json", json.dumps(run, ensure_ascii=False) + "\n")
