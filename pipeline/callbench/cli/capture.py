"""`callbench capture`."""

import typer

capture = typer.Typer(help="Measure how well spoken IDs are captured.", no_args_is_help=True)
