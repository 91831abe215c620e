"""Picks the subcommand."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from planet_tracker_ros import __version__
from planet_tracker_ros.cli import bench, doctor, evaluate, export, lift, track, train
from planet_tracker_ros.shell import run_command

COMMANDS = {
    "track": track,
    "eval": evaluate,
    "train": train,
    "lift": lift,
    "export": export,
    "bench": bench,
    "doctor": doctor,
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser(prog="planet-tracker", description="World-grounded multi-object tracking.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    return run_command(lambda: options.run(options))
