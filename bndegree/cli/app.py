"""The application: it registers the commands and prints an input error as one line."""

import importlib
import io
import pkgutil
import sys

import typer

from bndegree.cli import commands
from bndegree.cli.output import discard_standard_output
from bndegree.formatting import escape_control_characters
from bndegree_fast.errors import InputError

EXIT_CODE_BAD_INPUT = 2


def create_app() -> typer.Typer:
    """Create the application, with one command per module of `commands`."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @app.callback()
    def describe_app() -> None:
        """Test whether a Bayesian network with at most d parents per node explains a table."""

    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(importlib.import_module(f"{commands.__name__}.{module.name}").run)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run the command line on `arguments`, or on `sys.argv` if None."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The locale may lack α or ≤.
    try:
        create_app()(arguments, prog_name="bndegree")
    except InputError as error:
        _exit_with_error(str(error))
    except OSError as error:  # Such as a full disk under `--help` or under a temporary file.
        discard_standard_output()
        _exit_with_error(str(error))
    except MemoryError:
        _exit_with_error("out of memory; use fewer rows or columns, or a smaller budget")


def _exit_with_error(message: str) -> None:
    print(f"bndegree: {escape_control_characters(message)}", file=sys.stderr)
    sys.exit(EXIT_CODE_BAD_INPUT)
