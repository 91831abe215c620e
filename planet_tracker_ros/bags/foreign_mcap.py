"""MCAP files that ROS 2 did not write, such as converted ROS 1 bags. rosbags refuses them."""

from collections.abc import Collection, Iterator
from pathlib import Path

from mcap import records
from mcap.reader import make_reader
from rosbags.typesys.msg import normalize_msgtype

from planet_tracker_ros.bags.entries import Channel, Entry


def is_foreign_mcap(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix == ".mcap" and make_reader(file).get_header().profile != "ros2"


def read_foreign_mcap(path: Path, topics: Collection[str] | None = None) -> Iterator[Entry]:
    """In the file's order: to sort one without an index would take it all into memory."""
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        for schema, channel, message in reader.iter_messages(topics, log_time_order=False):
            if schema:
                yield Entry(channel_of(channel, schema), message.log_time, message.data)


def channel_of(channel: records.Channel, schema: records.Schema) -> Channel:
    definition = schema.data.decode() if schema.encoding in ("ros1msg", "ros2msg") else ""
    kind = normalize_msgtype(schema.name)
    return Channel(channel.topic, kind, definition, is_ros1=schema.encoding == "ros1msg")
