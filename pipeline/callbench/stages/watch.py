"""The `watch` stage, which runs every time and so imports nothing heavy."""

from dataclasses import asdict
from pathlib import Path

import callbench
from callbench.corpus.holdout import verify
from callbench.corpus.manifest import Manifest
from callbench.corpus.passes import declared_engine, double_passes, drafted_by
from callbench.corpus.references import require_holdout
from callbench.corpus.style_guide import GUIDE_NAME
from callbench.files import write_json, write_text
from callbench.stages import capture, confidence, inject, orders
from callbench.stages.context import Context


def run(now: Context) -> None:
    verify(now.workspace, now.manifest, now.references, now.hashes)
    if now.contenders:
        require_holdout(now.workspace, now.manifest, now.references)
    orders.check_unsent(now)
    for name, value in _fingerprints(now).items():
        write_json(now.workspace.work / "watch" / f"{name}.json", value)
    # The report depends on these folders. DVC refuses one that is missing, and warns if empty.
    for optional in ("capture", "inject"):
        write_text(now.workspace.work / optional / ".keep", "\n")


def sample_fingerprints(manifest: Manifest) -> dict[str, object]:
    """An erasure finds earlier runs by the hashes of these, so their layout must not change."""
    return {
        "calls": {call.call_id: [call.part, call.audio_sha256] for call in manifest.calls},
        "sample": manifest.model_dump(mode="json", exclude={"revision", "references"}),
    }


def _fingerprints(now: Context) -> dict[str, object]:
    """None of these may change as a result of the run itself, or the next would repeat it."""
    settings, manifest = now.workspace.settings, now.manifest
    lists = (settings.scoring.names, settings.scoring.keywords)
    phrases = settings.screen.phrases
    guide = now.workspace.root / GUIDE_NAME
    return {
        **sample_fingerprints(manifest),
        "references": {c: [path.name, now.hashes.file(path)] for c, path in now.references.items()},
        "passes": {
            call_id: [[path.suffix, now.hashes.file(path)] for path in files]
            for call_id, files in double_passes(now.workspace, manifest).items()
        },
        "drafts": [declared_engine(now.workspace), drafted_by(now.workspace, manifest)],
        # So that unfinished work is archived too.
        "annotations": list(
            map(now.hashes.tree, (now.workspace.annotations, now.workspace.second_pass))
        ),
        "guide": guide.is_file() and now.hashes.file(guide),
        "package": now.hashes.tree(Path(callbench.__file__).parent),
        "scoring": [
            settings.scoring.model_dump(mode="json"),
            [now.hashes.file(now.workspace.resolve(p)) for p in lists if isinstance(p, str)],
        ],
        "screen": [
            settings.screen.model_dump(mode="json"),
            isinstance(phrases, str) and now.hashes.file(now.workspace.resolve(phrases)),
            settings.scoring.locale,
            list(settings.engines),
        ],
        "probes": settings.probes.model_dump(mode="json"),
        "confidence": confidence.fingerprint(now),
        "report": settings.report.model_dump(mode="json"),
        "ledger": asdict(now.exposure()),
        **{f"engines/{name}": _engine(now, name) for name in settings.engines},
        **{f"probes/{name}": orders.probe_fingerprint(now, name) for name in settings.engines},
        **{f"capture/{name}": capture.fingerprint(now, name) for name in settings.capture},
        **{f"inject/{name}": inject.fingerprint(now, name) for name in settings.inject},
    }


def _engine(now: Context, name: str) -> dict[str, object]:
    settings = now.workspace.settings
    return {
        "settings": now.settings_of(name),
        "trial": settings.engines[name].trial,
        "run_label": settings.run_label,
        "files": {c: [p.name, now.hashes.file(p)] for c, p in now.files_of(name).items()},
        **orders.fingerprint(now, name),
    }
