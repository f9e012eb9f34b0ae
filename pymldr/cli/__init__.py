"""The `pymldr` command."""

import io
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any

import typer

import pymldr
from pymldr.cli import explore, learn
from pymldr.cli.messages import in_shell_terms
from pymldr.core.errors import EXPECTED_ERRORS, message_of

__all__ = ["main"]

app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})
for command in (
    explore.summary,
    explore.plot,
    explore.report,
    explore.convert,
    learn.split,
    learn.compare,
    explore.gui,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show it.")] = False
) -> None:
    """Look into multi-label data. DATA is a file, or one of the bundled sets: birds, emotions, genbase."""
    if version or context.invoked_subcommand is None:
        print(f"pymldr {pymldr.__version__}" if version else context.get_help())
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its status: 1 for an error in the data, 2 for one in the command."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters of a label's name
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.simplefilter("default", pymldr.PymldrWarning)
        warnings.showwarning = _show_warning
        try:
            return app(arguments, prog_name="pymldr", standalone_mode=False) or 0
        except typer.TyperException as error:
            _tell("error", f"{error.format_message()} See pymldr --help.")
            return 2
        except EXPECTED_ERRORS as error:
            _tell("error", message_of(error))
            return 1


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    _tell("warning", message)


def _tell(level: str, message: object) -> None:
    print(f"pymldr: {level}: {in_shell_terms(str(message))}", file=sys.stderr)
