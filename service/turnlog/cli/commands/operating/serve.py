"""`turnlog serve`."""

import argparse
import math
import os
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import Field, fields
from typing import Any

from turnlog.cli.arguments import Args, Commands, command, folder_path, long_time
from turnlog.cli.commands.operating.console import announce_console
from turnlog.cli.output.terminal import print_lines
from turnlog.engine import Invalid, quoted
from turnlog.registry import installed_games
from turnlog.server.settings import Milliseconds, Settings
from turnlog.server.telemetry.logs import configure_logs

YES, NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
SETTINGS = [setting for setting in fields(Settings) if "help" in setting.metadata]


class _JoinWithCommas(argparse.Action):
    def __call__(self, parser: object, args: Args, text: Any, flag: object = None) -> None:
        setattr(args, self.dest, ",".join(filter(None, (getattr(args, self.dest), text))))


def add_commands(commands: Commands) -> None:
    parser = command(commands, "serve", run, "run the server")
    parser.epilog = "Each option is also a variable: TURNLOG_LOG_LEVEL for --log-level, and so on."
    for setting in SETTINGS:
        about = setting.metadata["help"]
        if setting.type is bool:
            parser.add_argument(_flag(setting), action="store_const", const="true", help=about)
        else:
            shown = isinstance(setting.default, str | int | float) and setting.default != ""
            default = f" (default: {setting.default})" if shown else ""
            action = _JoinWithCommas if setting.name in ("allow_origin", "witness") else "store"
            parser.add_argument(_flag(setting), action=action, help=about + default)
    parser.add_argument("--private", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--reads", type=folder_path, help=argparse.SUPPRESS)


def run(args: Args) -> None:
    # It is slow to import, and no other command needs it.
    from turnlog.server.runtime.serve import serve

    settings = settings_from(args)
    configure_logs(settings.log_level, settings.log_format)

    def announce(address: str) -> None:
        if args.private:
            threading.Thread(target=_stop_with_stdin, daemon=True).start()
            print_lines(address)
        else:
            what = "token is" if settings.keys else "token and keys are"
            print_lines(f"turnlog is serving on {address}. Its {what} in {settings.data}.")
        sys.stdout.flush()
        with suppress(BrokenPipeError):  # Whoever started the server may read only the first line.
            announce_console(settings)
            sys.stdout.flush()

    serve(settings, installed_games(), announce)


def settings_from(args: Args) -> Settings:
    """Flags win over variables, and variables over defaults."""
    values = {"private": args.private, "reads": args.reads}
    for setting in SETTINGS:
        place, text = _flag(setting), getattr(args, setting.name)
        if text is None:
            place = f"TURNLOG_{setting.name.upper()}"
            text = os.environ.get(place)
        if text:
            values[setting.name] = _parse(setting, text, place)
    return Settings(**values)


def _flag(setting: Field[Any]) -> str:
    return "--" + setting.name.replace("_", "-")


def _parse(setting: Field[Any], text: str, place: str) -> Any:
    kind = setting.type
    if kind is str:
        return text
    if kind == Milliseconds | None:
        try:
            return long_time(text)
        except argparse.ArgumentTypeError as error:
            raise Invalid(place, str(error)) from None
    if kind is bool:
        if text.lower() not in YES + NO:
            raise Invalid(place, f"must be true or false, not {quoted(text)}")
        return text.lower() in YES
    if kind is not int and kind is not float:
        return folder_path(text)
    try:
        value = int(text) if kind is int else float(text)
    except ValueError:
        value = math.nan
    may_be_zero = setting.default == 0 or setting.name in ("max_connection_seconds", "trace_ratio")
    if not (0 < value <= 10**9 or (value == 0 and may_be_zero)):
        noun = "whole number" if kind is int else "number"
        raise Invalid(place, f"must be a positive {noun}, up to a billion, not {quoted(text)}")
    return value


def _stop_with_stdin() -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    signal.raise_signal(signal.SIGTERM)
