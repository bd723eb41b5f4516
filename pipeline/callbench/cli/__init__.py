"""The command line. It parses and prints; commands import their heavy parts when they run."""

import atexit
import gc
import io
import sys

import typer

from callbench.cli.agreement import agreement
from callbench.cli.annotate import annotate
from callbench.cli.audio import audio
from callbench.cli.capture import capture
from callbench.cli.confidence import confidence
from callbench.cli.cost import cost
from callbench.cli.doctor import doctor
from callbench.cli.drift import drift
from callbench.cli.forget import forget
from callbench.cli.holdout import holdout
from callbench.cli.init import init
from callbench.cli.inject import inject
from callbench.cli.plan import plan
from callbench.cli.quarter import quarter
from callbench.cli.references import references
from callbench.cli.retry import retry
from callbench.cli.review import review
from callbench.cli.run import PASS_THROUGH, dvc, run
from callbench.cli.score import score
from callbench.cli.screen import screen
from callbench.cli.stage import stage
from callbench.cli.transcribe import transcribe
from callbench.console import say
from callbench.errors import InputError

app = typer.Typer(
    help="Find out which speech-to-text engine to buy for your own phone calls.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(init)
app.command()(doctor)
app.command(context_settings=PASS_THROUGH)(run)
for _command in (
    annotate,
    agreement,
    score,
    review,
    confidence,
    screen,
    transcribe,
    cost,
    retry,
    audio,
    plan,
    drift,
    quarter,
    inject,
    forget,
):
    app.command()(_command)
app.add_typer(capture, name="capture")
app.add_typer(holdout, name="holdout")
app.add_typer(references, name="references")
app.command(context_settings=PASS_THROUGH, add_help_option=False)(dvc)
app.command(hidden=True)(stage)


def main(args: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows pipe's code page may lack the letters of a name.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Or Python searches every library for garbage as it ends: 0.7 s after Great Expectations.
    atexit.register(gc.freeze)
    try:
        app(args, prog_name="callbench")
    except InputError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        place = f" {error.filename}:" if error.filename else ""
        say(f"Error:{place} {error.strerror or error}. Check the path, its rights and the disk.")
        sys.exit(2)
