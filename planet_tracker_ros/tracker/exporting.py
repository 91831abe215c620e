"""Writes a checkpoint as a folder of ONNX files."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.files import atomic_path
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.network.checkpoint import header_of
from planet_tracker_ros.proposals.given import GivenProposals
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.runtime.export import exported
from planet_tracker_ros.runtime.graph import Graph, Program
from planet_tracker_ros.runtime.model_folder import FIXED, MANIFEST
from planet_tracker_ros.runtime.rows import WHOLE
from planet_tracker_ros.runtime.torch_runtime import TorchRuntime
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.assembly import checkpoint_of
from planet_tracker_ros.tracker.tracker import Tracker
from planet_tracker_ros.writing import check_empty


class Recorder(TorchRuntime):
    """Notes each graph that a frame needs."""

    def __init__(self) -> None:
        super().__init__("cpu")
        self.graphs: list[Graph] = []

    def load(self, graph: Graph) -> Program:
        self.graphs.append(graph)
        return super().load(graph)


def export_model(settings: Settings, camera_size: tuple[int, int], folder: Path) -> dict[str, Any]:
    """Return the manifest. The folder appears whole, or not at all."""
    check_empty(folder)
    engine = Engine(checkpoint_of(settings), recorder := Recorder())
    if engine.model.fixed:
        raise TrackerError(f"{engine.model.path} is an export already")
    engine.shares = WHOLE
    blank = Frame(np.zeros((*camera_size[::-1], 3), np.uint8), 0)
    Tracker(settings, engine, GivenProposals()).prepare(blank)
    (_, height, width, _), _ = recorder.graphs[0].inputs[0]
    manifest: dict[str, Any] = {**header_of(engine.architecture), "width": width, "height": height}
    manifest |= {name: getattr(settings, name) for name in FIXED}
    with atomic_path(folder) as draft:
        draft.mkdir()
        for graph in recorder.graphs:
            with exported(graph) as export:
                shutil.copyfile(export, draft / f"{graph.name}.onnx")
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
    return manifest
