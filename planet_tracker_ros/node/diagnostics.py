"""The node's health as a DiagnosticArray."""

from typing import Any

import numpy as np

from planet_tracker_ros.messages.making import Make
from planet_tracker_ros.node.health import Snapshot

OK, WARN, ERROR = b"\x00", b"\x01", b"\x02"
SUBJECTS = {
    "camera": ("silence", "transport", "image", "stamps"),
    "tracker": ("failure", "delay", "overflow", "proposals", "target"),
    "geometry": ("camera", "depth", "cloud"),
    "tf": ("pose", "axes", "jump", "transform"),
}
KNOWN = {subject for subjects in SUBJECTS.values() for subject in subjects}
DEFAULT_PART = "tracker"  # for any other subject
GRAVE = {"silence", "failure"}


def diagnostic_message(make: Make, health: Snapshot, node: str, header: Any) -> Any:
    statuses = []
    for part, values in _values(health).items():
        subjects = [*SUBJECTS[part]]
        if part == DEFAULT_PART:
            subjects += [subject for subject in health.faults if subject not in KNOWN]
        faults = {s: health.faults[s] for s in subjects if s in health.faults}
        status = make(
            "diagnostic_msgs/DiagnosticStatus",
            level=ERROR if GRAVE & faults.keys() else WARN if faults else OK,
            name=f"{node.lstrip('/')}: {part}",
            message="; ".join(faults.values()) or health.facts["state"],
            hardware_id=health.facts.get("camera", ""),
            values=[
                make("diagnostic_msgs/KeyValue", key=k, value=str(v)) for k, v in values.items()
            ],
        )
        statuses.append(status)
    return make("diagnostic_msgs/DiagnosticArray", header=header, status=statuses)


def _values(health: Snapshot) -> dict[str, dict[str, object]]:
    def facts(*names: str) -> dict[str, object]:
        return {name: health.facts.get(name, "unknown") for name in names}

    def counts(*names: str) -> dict[str, object]:
        return {name: health.counts[name] for name in names}

    timings = {}
    if health.timings:
        latency, tracking, age = 1e3 * np.array(health.timings).T
        medians = {
            "latency": latency,
            "tracking": tracking,
            "overhead": latency - tracking,
            "age": age,
        }
        timings = {f"{name}_ms": f"{np.median(values):.2f}" for name, values in medians.items()}
        timings["latency_p99_ms"] = f"{np.percentile(latency, 99):.2f}"
    return {
        "camera": {"image_rate_hz": f"{health.image_rate:.1f}"}
        | counts("received", "lost", "dropped", "rejected"),
        "tracker": {"output_rate_hz": f"{health.output_rate:.1f}", **timings}
        | counts("tracked", "detector_runs", "overflow")
        | facts("runtime", "device", "precision", "tracks", "target"),
        "geometry": facts("geometry_source"),
        "tf": facts("output_frame", "tf_offset_s") | counts("frames_without_pose", "jumps"),
    }
