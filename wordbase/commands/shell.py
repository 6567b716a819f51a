"""Runs one of a program's commands: flags, help, and errors as one line.

absl's `argparse_flags` cannot do this. It must know every flag before it parses, and
ml_collections defines the `--config.NAME` flags only while the config file is being parsed.
"""

import contextlib
import io
import os
import signal
import sys
import textwrap
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from absl import flags

from wordbase.errors import InputError, suggest

_HELP = {"-h", "--help", "-help", "help"}


class Command(NamedTuple):
    """One subcommand of a program.

    Attributes:
      name: what the user types.
      summary: one line for the help.
      arguments: the names of its positional arguments. Optional ones are in square brackets, and
        the last can be repeated if it has three dots.
      example: its arguments in an example.
      define: adds its flags, given the words that followed its name.
      run: takes the parsed flags, and then the positional arguments.
    """

    name: str
    summary: str
    arguments: str
    example: str
    define: Callable[[flags.FlagValues, Sequence[str]], None]
    run: Callable[..., None]


def main(program: str, commands: Sequence[Command], argv: Sequence[str] | None = None) -> int:
    """Returns the exit status: 2 for a mistake in the command line, 1 for any other fault."""
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Words come out the same in every locale.
    try:
        with on_sigterm(lambda number, _: sys.exit(128 + number)):  # So that clean-up runs.
            _dispatch(program, {command.name: command for command in commands}, words)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (flags.Error, InputError, OSError, MemoryError) as error:
        print(f"{program}: {' '.join(str(error).split()) or repr(error)}", file=sys.stderr)
        return 2 if isinstance(error, flags.Error) else 1
    except KeyboardInterrupt:
        print(f"{program}: Interrupted.", file=sys.stderr)
        return 130
    return 0


@contextlib.contextmanager
def on_sigterm(handler: Any) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGTERM, handler)
            stack.callback(signal.signal, signal.SIGTERM, before or signal.SIG_DFL)
        yield


def _dispatch(program: str, commands: dict[str, Command], words: list[str]) -> None:
    if not words or words[0] in _HELP:
        listed = "\n".join(f"  {name:10} {command.summary}" for name, command in commands.items())
        print(f"Usage: {program} COMMAND ...\n\n{listed}\n\nSee `{program} COMMAND --help`.")
        return
    name, *rest = words
    if name not in commands:
        advice = suggest(name, commands) or f" The commands are {', '.join(commands)}."
        raise flags.Error(f"There is no command {name!r}.{advice}")
    command, values = commands[name], flags.FlagValues()
    usage = f"Usage: {program} {name} {command.arguments} [FLAGS]".replace("  ", " ")
    if _HELP.intersection(rest) - {"help"}:
        command.define(values, [])
        print(f"{usage}\n\n{command.summary}\n\nFlags:\n{_described(values)}")
        print(f"\nExample:\n  {program} {name} {command.example}")
        return
    command.define(values, rest)
    try:
        given = values([program, *rest])[1:]
    except flags.Error, InputError:
        raise
    except Exception as error:  # A config file is the user's code, and can fail in any way.
        raise InputError(f"Cannot use the config: {type(error).__name__}: {error}.") from error
    named = command.arguments.split()
    most = len(given) if "..." in command.arguments else len(named)
    if not sum(not argument.startswith("[") for argument in named) <= len(given) <= most:
        raise flags.Error(f"{usage}. For example: {program} {name} {command.example}")
    command.run(values, *given)


def _described(values: flags.FlagValues) -> str:
    entries = []
    for name in values:
        text = values[name].help.split(";\n")[0]  # absl appends a note of its own to some.
        wrapped = textwrap.fill(text, 96, initial_indent=" " * 6, subsequent_indent=" " * 6)
        entries.append(f"  --{name}\n{wrapped}")
    return "\n".join(entries)
