"""Builds a tracker from its settings."""

from pathlib import Path

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.files import shipped_file
from planet_tracker_ros.proposals.det_file import DetectionFile
from planet_tracker_ros.proposals.given import GivenProposals
from planet_tracker_ros.proposals.own import OwnProposals
from planet_tracker_ros.proposals.source import ProposalSource
from planet_tracker_ros.runtime.choice import choose_runtime
from planet_tracker_ros.runtime.device_engine import engine_for
from planet_tracker_ros.runtime.graph import Runtime
from planet_tracker_ros.runtime.model_folder import Model, read_model
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.probes import depth_probe, detector_probe, tracker_probe
from planet_tracker_ros.tracker.tracker import Tracker

SHIPPED_MODEL = "models/tracker.safetensors"


def load_tracker(settings: Settings) -> Tracker:
    model = read_model(checkpoint_of(settings))  # a bad file is not a runtime's fault
    for name, value in (model.fixed or {}).items():
        if getattr(settings, name) not in (value, getattr(Settings, name)):
            raise TrackerError(f"the model {model.path} was exported with {name}={value}")
    runtime = runtime_for(settings, model)
    depth_model = None
    if settings.geometry == "monocular":
        from planet_tracker_ros.runtime.monocular import MonocularDepth

        depth_model = MonocularDepth(settings, runtime)
    return Tracker(
        settings, engine_for(model, runtime), _detector(settings, model, runtime), depth_model
    )


def runtime_for(settings: Settings, model: Model) -> Runtime:
    probes = [tracker_probe(model)]
    if names_a_hub_model(settings.detector):
        probes.append(detector_probe(settings))
    if settings.geometry == "monocular":
        probes.append(depth_probe(settings))
    return choose_runtime(settings, probes, onnx_only=bool(model.fixed))


def checkpoint_of(settings: Settings) -> Path:
    return Path(settings.model).expanduser() if settings.model else shipped_file(SHIPPED_MODEL)


def names_a_hub_model(detector: str) -> bool:
    path = Path(detector).expanduser()
    return not (
        detector in ("topic", "none") or path.suffix.lower() in (".txt", ".csv") or path.is_file()
    )


def _detector(settings: Settings, model: Model, runtime: Runtime) -> ProposalSource:
    if names_a_hub_model(settings.detector):
        from planet_tracker_ros.proposals.hub import HubProposals

        return HubProposals(settings, runtime)
    if settings.detector == "none":
        return OwnProposals(model.architecture.classes)
    if settings.detector == "topic":
        return GivenProposals()
    return DetectionFile(Path(settings.detector).expanduser())
