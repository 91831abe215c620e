"""An MCAP bag of what the node would have published."""

from pathlib import Path
from typing import Any

from rosbags import interfaces
from rosbags.rosbag2 import StoragePlugin, Writer

from planet_tracker_ros.bags.types import full_name, make, type_store
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.messages.frame_names import FrameNames
from planet_tracker_ros.messages.markers import Markers
from planet_tracker_ros.messages.outputs import Outputs
from planet_tracker_ros.messages.publication import PUBLISHED, builders_for, label_message
from planet_tracker_ros.parameter_file import NODE_NAME
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import Result

FOREVER = interfaces.QosTime(9223372036, 854775807)
LATCHED = interfaces.Qos(
    interfaces.QosHistory.KEEP_LAST,
    1,
    interfaces.QosReliability.RELIABLE,
    interfaces.QosDurability.TRANSIENT_LOCAL,
    FOREVER,
    FOREVER,
    interfaces.QosLiveliness.AUTOMATIC,
    FOREVER,
    False,
)


class OutputBag:
    def __init__(self, path: Path, settings: Settings) -> None:
        self.settings, self.markers, self.labelled = settings, Markers(), 0
        self.names = FrameNames()
        # Version 9 gives the quality of service in a form that Humble cannot read.
        self.writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self.writer.open()
        self.connections: dict[str, Any] = {}

    def write(self, frame: Frame, result: Result) -> None:
        time = max(0, round(frame.time * 1e9) if frame.stamp is None else frame.stamp)
        stamp = make("builtin_interfaces/Time", sec=time // 10**9, nanosec=time % 10**9)
        header = make("std_msgs/Header", stamp=stamp, frame_id=frame.frame_id)
        if len(result.class_names) != self.labelled:
            self.labelled, threshold = len(result.class_names), self.settings.entry_threshold
            self._add("~/labels", time, label_message(make, header, result.class_names, threshold))
        outputs = Outputs(make, result, frame.world_pose, header, self.settings)
        for topic, build in builders_for(outputs, self.markers, self.names).items():
            if (message := build()) is not None:
                self._add(topic, time, message)

    def close(self) -> None:
        self.writer.close()

    def _add(self, topic: str, time: int, message: Any) -> None:
        kind, store = full_name(PUBLISHED[topic]), type_store()
        if topic not in self.connections:
            self.connections[topic] = self.writer.add_connection(
                topic.replace("~", f"/{NODE_NAME}"),
                kind,
                typestore=store,
                offered_qos_profiles=[LATCHED] * (topic == "~/labels"),
            )
        self.writer.write(self.connections[topic], time, store.serialize_cdr(message, kind))
