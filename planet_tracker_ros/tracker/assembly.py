"""Builds a tracker from its settings."""

from functools import partial
from pathlib import Path

from planet_tracker_ros.files import shipped_file
from planet_tracker_ros.network.checkpoint import read_architecture
from planet_tracker_ros.proposals.det_file import DetectionFile
from planet_tracker_ros.proposals.given import GivenProposals
from planet_tracker_ros.proposals.source import ProposalSource
from planet_tracker_ros.runtime.choice import choose_runtime
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.runtime.graph import Runtime
from planet_tracker_ros.runtime.probe import probe
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.tracker import Tracker

SHIPPED_MODEL = "models/tracker.safetensors"


def load_tracker(settings: Settings) -> Tracker:
    checkpoint = checkpoint_of(settings)
    read_architecture(checkpoint)  # a bad file is not a runtime's fault
    runtime = choose_runtime(settings.runtime, settings.device, partial(probe, checkpoint))
    depth_model = None
    if settings.geometry == "monocular":
        from planet_tracker_ros.runtime.monocular import MonocularDepth

        depth_model = MonocularDepth(settings.depth_model, runtime)
    return Tracker(settings, Engine(checkpoint, runtime), _detector(settings, runtime), depth_model)


def checkpoint_of(settings: Settings) -> Path:
    return Path(settings.model).expanduser() if settings.model else shipped_file(SHIPPED_MODEL)


def names_a_hub_model(detector: str) -> bool:
    path = Path(detector).expanduser()
    return not (detector == "topic" or path.suffix.lower() in (".txt", ".csv") or path.is_file())


def _detector(settings: Settings, runtime: Runtime) -> ProposalSource:
    if names_a_hub_model(settings.detector):
        from planet_tracker_ros.proposals.hub import HubProposals

        return HubProposals(settings, runtime)
    if settings.detector == "topic":
        return GivenProposals()
    return DetectionFile(Path(settings.detector).expanduser())
