"""Picks the subcommand, and turns faults into one line and an exit status."""

import argparse
import logging
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from planet_tracker_ros.cli import track, train
from planet_tracker_ros.errors import TrackerError

INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser(prog="planet-tracker", description="World-grounded multi-object tracking.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in (("track", track), ("train", train)):
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    return run_command(lambda: options.run(options))


def run_command(command: Callable[[], None]) -> int:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("planet_tracker_ros").setLevel(logging.INFO)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    try:
        command()
    except (TrackerError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
