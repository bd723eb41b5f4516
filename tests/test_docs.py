"""The manual's examples run, its settings load and its links lead somewhere."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from callbench.cli import app
from callbench.config.settings import Settings, load_settings
from tests.engines.servers import Service
from tests.engines.services import SERVICES
from tests.engines.tones import text_of
from tests.workspaces import HEARD, SAID, calls, run_in, write_noise

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        pytest.param(text, id=page.name)
        for page in PAGES
        for text in re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_an_example_holds(code):
    exec(code, {})


def test_the_example_vendor_transcribes(rig, monkeypatch):
    class Acme(Service):
        ROUTES, KEY_ENV = (("POST", "/transcribe", "submit"),), "ACME_API_KEY"

        def submit(self, request):
            asked = request.args.to_dict(flat=False)
            return {"text": text_of(self.accept(request, request.data, asked).words)}

    page, example = (ROOT / "docs/engines.md").read_text("utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], example)
    # It borrows a kind, since the settings list them.
    monkeypatch.setattr("callbench.engines.vendors.deepgram.ADAPTER", example["ADAPTER"])
    monkeypatch.setitem(SERVICES, "deepgram", Acme)
    vendor = rig("deepgram")
    assert vendor.run(vocabulary=["Acme Bank"]).code == 0
    assert vendor.heard() == vendor.said
    assert vendor.service.requests[0]["hint"] == ["Acme Bank"]


@pytest.mark.parametrize("text", blocks("yaml"))
def test_example_settings_load(text, tmp_path):
    if not re.search("^engines:", text, re.M):
        text += "engines: {base: {kind: whisper, model: base}}\n"
    (tmp_path / "params.yaml").write_text(text, "utf-8")
    assert load_settings(tmp_path / "params.yaml").engines


def test_every_setting_is_listed():
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    assert [key for key in Settings.model_fields if f"| `{key}` |" not in page] == []


def test_commands_and_their_options_exist_and_every_command_is_shown():
    root, shown, unknown = get_command(app), set(), []
    for page in PAGES:
        text = page.read_text("utf-8").replace("\\\n", "")
        for found in re.finditer(r"`callbench ([^`]+)`|^(?:    )?callbench ([^#\n]+)", text, re.M):
            words, command = (found[1] or found[2]).split(), root
            if found[2] and not found[0].startswith(" ") and words[0] not in root.commands:
                continue  # a sentence that starts a line
            shown.add(words[0])
            while words and words[0] in getattr(command, "commands", {}):
                command = command.commands[words.pop(0)]
            known = {"--help", *(o for p in command.params for o in (*p.opts, *p.secondary_opts))}
            wrong = set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(words))) - known
            if command is root and words[0] not in known:
                wrong.add(words[0])
            if wrong and not command.context_settings:
                unknown.append(f"{page.name}: {found[0]}")
    assert unknown == []
    assert {name for name, each in root.commands.items() if not each.hidden} <= shown


def shown_commands(page):
    """Those in code blocks, less any that is abridged or needs a vendor."""
    text = (ROOT / "docs" / page).read_text("utf-8").replace("\\\n", "")
    fenced = "".join(re.findall(r"```sh\n(.*?)```", text, re.S))
    lines = re.findall(r"^callbench (.*)", fenced, re.M)
    lines += re.findall(r"^    (?:\$ )?callbench (.*)", text, re.M)
    return [
        shlex.split(line, comments=True)
        for line in lines
        if "..." not in line and "--approve" not in line
    ]


@pytest.mark.parametrize(
    "page",
    ["agreement", "audio", "confidence", "drift", "failures", "inject", "score", "statistics"],
)
def test_commands_that_need_no_workspace_run_as_written(page, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    ids = [f"demo-{number:02}" for number in range(1, 7)]
    said = "references data/references"
    heard = "data/second-pass out/acme out/old engines/a engines/b current upgraded transcripts"
    for source, suffix, folders in (
        ("references", "stm", said),
        ("second-pass", "stm", f"{heard} transcripts/incumbent"),
        ("audio", "flac", "data/audio recordings"),
    ):
        for folder in folders.split():
            Path(folder).mkdir(parents=True)
            for call_id in ids:
                shutil.copy(ROOT / "data" / source / f"{call_id}.{suffix}", folder)
    rows = "".join(f"{call_id},recordings/{call_id}.flac\n" for call_id in ids)
    Path("calls.csv").write_text(f"call_id,audio\n{rows}")
    Path("outcomes.csv").write_text("call_id,tool\ndemo-01,\n")
    Path("my_agent.py").write_text("def respond(turns):\n    return []\n")
    if page == "statistics":  # a pilot
        cli(
            "score", "--ref", "references", "--hyp", "a=current", "b=references", "--out", "reports"
        )
        shutil.copy("reports/bakeoff.json", "reports/dev.json")

    commands = shown_commands(f"{page}.md")
    assert commands
    for words in commands:
        done = cli(*words)
        assert done.code == 0, (words, done.err)


def test_the_first_bake_off_works_as_written(tmp_path, whisper_tiny):
    rows = calls(8, direction=lambda i: "in" if i % 2 else "out")
    exports, here = tmp_path / "exports", tmp_path
    (exports / "transcripts").mkdir(parents=True)
    lines = [rows[0], *(row.values() for row in rows)]
    (exports / "calls.csv").write_text("\n".join(map(",".join, lines)))
    for row in rows:
        write_noise(exports / row["audio"], row["audio"])
        (exports / "transcripts" / f"{row['call_id']}.txt").write_text(HEARD["good"])

    page = (ROOT / "docs/first-bakeoff.md").read_text("utf-8")
    for language, text in re.findall(r"```(\w+)\n(.*?)```", page, re.S):
        if language == "yaml":
            quick = text.replace("openai/whisper-base", whisper_tiny) + "probes: false\n"
            (here / "params.yaml").write_text(quick)
            continue
        for words in map(shlex.split, text.splitlines()):
            if words[0] == "cd":
                here = here / words[1]
            elif words == ["callbench", "annotate"]:  # a person's part
                for row in rows:
                    (here / "data/references" / f"{row['call_id']}.txt").write_text(SAID)
            else:
                done = run_in(here, *words)
                assert done.returncode == 0, done.stdout
    engines = json.loads((here / "reports/bakeoff.json").read_text())["engines"]
    assert list(engines) == ["incumbent", "base"]
    assert engines["incumbent"]["wer"] == pytest.approx(0.1)
    assert any((tmp_path / "backup").iterdir())


def test_links_lead_to_a_file_and_a_heading():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text("utf-8").partition("## Manual")[2]
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in table] == []


def test_every_benchmark_is_listed():
    table = (ROOT / "docs/benchmarks.md").read_text("utf-8").partition("## The scripts")[2]
    scripts = {path.name for path in (ROOT / "benchmarks").glob("*.py")}
    assert set(re.findall(r"`(\w+\.py)`", table)) == scripts


def test_pages_that_the_source_names_exist():
    sources = [
        path for folder in ("pipeline", "benchmarks") for path in (ROOT / folder).rglob("*.py")
    ]
    named = {
        page for path in sources for page in re.findall(r"docs/[\w-]+\.md", path.read_text("utf-8"))
    }
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_source_files_that_the_manual_names_exist():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    named = set(re.findall(r"`([\w/]+/\w+\.py)`", text)) - {"engines/vendors/acme.py"}
    tops = (ROOT, ROOT / "pipeline/callbench")
    assert named
    assert [name for name in named if not any((top / name).exists() for top in tops)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
