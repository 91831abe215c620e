"""Every setting, defined once. The ROS parameters, `--set` and the docs all come from here."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import Field, dataclass, field, fields, replace
from typing import Any

from planet_tracker_ros.errors import TrackerError

AUTOMATIC = -1.0
# These may change while a tracker runs.
LIVE = (
    *("classes", "detector_period", "detector_midpoint", "entry_threshold", "exit_threshold"),
    *(
        "exit_frames",
        "identity_threshold",
        "likeness_threshold",
        "memory_stride",
        "ground_height",
        "max_range",
    ),
    *("tf_frames", "camera_timeout"),
)


def setting(default: Any, meaning: str, *allowed: Any) -> Any:
    """`allowed` is a number's lowest and highest value, or a text's choices."""
    return field(default=default, metadata={"meaning": meaning, "allowed": allowed})


@dataclass(frozen=True)
class Settings:
    model: str = setting(
        "", "Tracker checkpoint, or a folder from export. Empty means the shipped weights."
    )
    detector: str = setting(
        "facebook/detr-resnet-50",
        "Hub name or folder of a transformers object detector, a MOTChallenge det.txt, "
        "topic for the boxes of another node, or none for a model with classes of its own.",
    )
    detector_period: float = setting(
        AUTOMATIC,
        "Seconds of stream time between detector runs; 0 is every frame. "
        "-1 means 0.25 for a model on a CPU, and 0 otherwise.",
        0.0,
        10.0,
    )
    wait_for_detector: bool = setting(
        False,
        "Whether the node waits for a detector on a CPU, as replay does.",
    )
    detector_megapixels: float = setting(
        AUTOMATIC,
        "Size that images are resized to for a detector that takes any size. "
        "-1 means their own, but from 0.3 to 0.44.",
        0.01,
        4.0,
    )
    detector_tiles: int = setting(
        1, "Also detect in this many overlapping tiles along each side, for small objects.", 1, 8
    )
    detector_midpoint: float = setting(
        AUTOMATIC,
        "Score at which half of the detector's boxes are right. "
        "-1 means 0.96 for scores that saturate, as DETR's do, and 0.5 otherwise.",
        0.001,
        0.999,
    )
    tracker_megapixels: float = setting(
        AUTOMATIC,
        "Size that images are resized to for the tracker. -1 means the checkpoint's.",
        0.01,
        9.0,
    )
    classes: str = setting("", "Class names to track, separated by commas. Empty means all.")
    entry_threshold: float = setting(0.8, "Confidence that a new object needs.", 0.0, 1.0)
    exit_threshold: float = setting(0.5, "Visibility below which a track is hidden.", 0.0, 1.0)
    exit_frames: int = setting(15, "Hidden frames in a row that free a track's slot.", 1, 10_000)
    identity_threshold: float = setting(
        0.6, "Probability that a box needs to take a remembered identity.", 0.0, 1.0
    )
    likeness_threshold: float = setting(
        0.65, "Cosine likeness in appearance that a box needs to take a lost identity.", -1.0, 1.0
    )
    max_tracks: int = setting(48, "Slots in the query memory, and proposals per frame.", 1, 512)
    memory_size: int = setting(
        30, "Sightings kept of each identity: half recent, half strided.", 2, 128
    )
    memory_stride: int = setting(
        12, "Thirtieths of a second between the strided sightings.", 1, 1800
    )
    geometry: str = setting(
        "auto",
        "Source of 3D positions. auto takes depth if there is any, or else a cloud.",
        *("auto", "depth", "cloud", "ground", "monocular", "none"),
    )
    depth_model: str = setting(
        "depth-anything/Depth-Anything-V2-Metric-Indoor-Small-hf",
        "Hub name or folder of the metric depth model for geometry=monocular.",
    )
    depth_model_fov: float = setting(
        AUTOMATIC,
        "Vertical field of view, in degrees, of the camera that the depth model learnt from. "
        "-1 means that of a published Depth Anything, and no correction for other models.",
        1.0,
        170.0,
    )
    depth_scale: float = setting(
        AUTOMATIC,
        "Metres in one unit of a depth image. -1 means 0.001 for integers, and 1 for floats.",
        1e-06,
        1000.0,
    )
    world_frame: str = setting("odom", "Frame of the output.")
    odom_frame: str = setting("odom", "Continuous frame that holds the state.")
    ground_height: float = setting(0.0, "The ground plane's z in odom_frame, in metres.", -1e7, 1e7)
    max_range: float = setting(80.0, "Farthest position reported, in metres.", 0.1, 1e5)
    camera_time_offset: float = setting(
        0.0, "Seconds added to an image's stamp to find its pose.", -10.0, 10.0
    )
    camera_axes: str = setting(
        "auto",
        "Axes of the frame that images are stamped with: z forward, or x forward and z up. "
        "auto takes what TF shows.",
        *("auto", "optical", "x_forward"),
    )
    camera_timeout: float = setting(
        2.0, "Seconds without an image after which the node withdraws its tracks.", 0.1, 3600.0
    )
    tf_frames: str = setting(
        "confirmed", "Which tracks get a TF frame.", *("confirmed", "target", "none")
    )
    tf_prefix: str = setting("", "Put before track_<id>, to keep two trackers' frames apart.")
    autostart: bool = setting(True, "Whether the node configures and activates itself.")
    runtime: str = setting(
        "auto",
        "What runs the networks. auto takes the fastest that works.",
        *("auto", "torch", "onnxruntime", "tensorrt", "openvino"),
    )
    device: str = setting("auto", "Where they run. auto prefers a GPU.", "auto", "cpu", "cuda")
    precision: str = setting(
        "auto",
        "Of the image networks; coordinates stay in fp32. auto takes the device's fastest.",
        *("auto", "int8", "bf16", "fp16", "fp32"),
    )

    def __post_init__(self) -> None:
        for definition in fields(self):
            value = _checked(definition, getattr(self, definition.name))
            object.__setattr__(self, definition.name, value)
        for name in ("detector", "depth_model", "world_frame", "odom_frame"):
            if not getattr(self, name):
                raise TrackerError(f"{name} must not be empty")

    def changed(self, values: Mapping[str, Any]) -> Settings:
        """A copy with new values, which may be given as text."""
        known = [definition.name for definition in fields(self)]
        for name in values:
            if name not in known:
                guesses = difflib.get_close_matches(str(name), known, n=1)
                hint = f"did you mean {guesses[0]}?" if guesses else "see docs/settings.md"
                raise TrackerError(f"unknown setting {name!r}: {hint}")
        return replace(self, **values)

    def uses(self, sensor: str) -> bool:
        return self.geometry in ("auto", sensor)

    @property
    def class_names(self) -> list[str]:
        return [name.strip() for name in self.classes.split(",") if name.strip()]


def allowed_values(definition: Field) -> str:
    kind, allowed = type(definition.default), definition.metadata["allowed"]
    if kind is bool:
        return "true or false"
    if kind is str:
        return f"one of {', '.join(allowed)}" if allowed else "text"
    number = "a whole number" if kind is int else "a number"
    if definition.default == AUTOMATIC:
        number = f"-1 or {number}"
    return f"{number} from {allowed[0]:g} to {allowed[1]:g}"


def _checked(definition: Field, given: Any) -> Any:
    kind: Any = type(definition.default)
    allowed = definition.metadata["allowed"]
    if definition.name == "classes" and isinstance(given, list | tuple):
        return ",".join(map(str, given))
    if kind is str and isinstance(given, str) and (not allowed or given.strip() in allowed):
        return given.strip()
    if kind is bool and str(given).strip().lower() in ("true", "false"):
        return str(given).strip().lower() == "true"
    if kind in (int, float):
        with suppress(ValueError):
            number = float(str(given))
            in_range = allowed[0] <= number <= allowed[1] or number == definition.default
            if in_range and kind(number) == number:
                return kind(number)
    raise TrackerError(f"{definition.name} must be {allowed_values(definition)}, not {given!r}")
