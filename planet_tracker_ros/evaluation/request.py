"""What a run of an evaluation was asked for and made from, so that the next can tell."""

import hashlib
import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import planet_tracker_ros
from planet_tracker_ros.evaluation.sequences import Sequence
from planet_tracker_ros.replay.input_files import settings_files
from planet_tracker_ros.replay.inputs import Reading
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.writing import digest_of


def describe_request(
    sequence: Sequence, asked: Settings, settings: Settings, reading: Reading, recorded: list[str]
) -> dict[str, Any]:
    """`settings` are those `asked` for, as they apply to the sequence. `recorded` are its digests.

    Options at their defaults are left out, since another release may have other ones.
    """
    defaults, rig = asdict(Settings()), reading.rig
    options = {
        "settings": {name: v for name, v in asdict(asked).items() if v != defaults[name]},
        "topics": {role: topic for role, topic in asdict(reading.topics).items() if topic},
        "preferred": {role: topic for role, topic in asdict(reading.preferred).items() if topic},
        "span": repr(reading.span),
        "rate": rig.rate,
        "camera": rig.camera is not None,
        "pose": rig.pose and [rig.pose.translation.tolist(), rig.pose.rotation.tolist()],
    }
    files = [digest_of(file) for file in settings_files(settings)]
    release = planet_tracker_ros.__version__, _code()
    request = {
        "options": options,
        "source": str(sequence.source),
        "source_digest": _digest(recorded),
        "digest": _digest([recorded, files, settings, reading, release]),
    }
    return json.loads(json.dumps(request))


def is_same_request(
    earlier: dict[str, Any], request: dict[str, Any], settings: Settings, reading: Reading
) -> bool:
    """Whether the user asks for the same run, though its files or our code may have changed."""
    options = request["options"]
    if "options" in earlier:
        same_source = any(earlier[key] == request[key] for key in ("source", "source_digest"))
        return same_source and earlier["options"] == options
    if "reading" not in earlier:
        return False
    # Release 0.1 kept every setting, and the reading as text.
    values = asdict(settings)
    if earlier["settings"]["classes"] in ("", "person") and "classes" not in options["settings"]:
        values["classes"] = earlier["settings"]["classes"]  # it did not read labels.txt
    if values["camera_axes"] == "auto":  # its default was optical
        values["camera_axes"] = "optical"
    parts = (f"rate={reading.rig.rate},", repr(reading.span), f"image={reading.topics.image!r}")
    return earlier["settings"].items() <= values.items() and all(
        part in earlier["reading"] for part in parts
    )


@cache
def _code() -> list[str]:
    """In a checkout it changes while the version stays."""
    package = Path(planet_tracker_ros.__file__).parent
    return [digest_of(source) for source in sorted(package.rglob("*.py"))]


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
