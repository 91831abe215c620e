"""The files that a command line names for reading."""

import argparse
from pathlib import Path

from planet_tracker_ros.replay.input_files import recording_files, settings_files
from planet_tracker_ros.settings import Settings


def option_files(options: argparse.Namespace, settings: Settings) -> tuple[Path, ...]:
    """Those of the settings, and of every option that takes a file."""
    named = [value for name, value in vars(options).items() if name != "out"]
    named += [Path(getattr(options, name, "")).expanduser() for name in ("preset", "recipe")]
    files = (path for path in named if isinstance(path, Path) and path.is_file())
    return (*files, *settings_files(settings))


def tracking_files(options: argparse.Namespace, settings: Settings) -> tuple[Path, ...]:
    """The same, and those of the one recording."""
    return (*recording_files(options.input), *option_files(options, settings))
