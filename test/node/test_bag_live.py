"""A bag gives the same tracks through the live node as through the command."""

import csv

import numpy as np
from live import message_type, parameters, rclpy, running
from rosbags.highlevel import AnyReader

from planet_tracker_ros.cli.main import main
from planet_tracker_ros.messages.stamps import seconds_of

TOPICS = {
    "image": "/camera/color/image_raw/compressed",
    "camera_info": "/camera/color/camera_info",
    "depth": "/camera/depth/image_rect_raw/compressedDepth",
    "depth/camera_info": "/camera/depth/camera_info",
}


def test_the_hall_played_slowly_gives_the_commands_identities(data, tmp_path):
    bag, detections = data / "hall-rgbd" / "bag", data / "hall-rgbd" / "det" / "det.txt"
    assert (
        main(
            [
                "track",
                str(bag),
                "--out",
                str(tmp_path),
                "--set",
                f"detector={detections}",
                "--end=12",
            ]
        )
        == 0
    )
    with (tmp_path / "tracks.csv").open() as file:
        expected = np.array(
            [[row["frame"], row["id"], row["x"] or 0] for row in csv.DictReader(file)], float
        )

    arguments = parameters(detector=detections, runtime="auto", device="auto", camera_timeout=99)
    arguments += [part for pair in TOPICS.items() for part in ("-r", ":=".join(pair))]
    latched = rclpy.qos.QoSProfile(depth=100, durability=rclpy.qos.DurabilityPolicy.TRANSIENT_LOCAL)
    with running(arguments, ready=False) as player, AnyReader([bag]) as reader:
        arrays, stamps = [], []
        kinds = {c.topic: message_type(c.msgtype.replace("/msg", "")) for c in reader.connections}
        outlets = {
            t: player.create_publisher(k, t, latched if "static" in t else 100)
            for t, k in kinds.items()
        }
        player.create_subscription(
            message_type("planet_tracker_msgs/TrackArray"),
            "planet_tracker/tracks",
            arrays.append,
            10,
        )
        player.wait_until(outlets[TOPICS["image"]].get_subscription_count)
        player.pause(1)
        for connection, _, raw in reader.messages():
            if connection.topic == TOPICS["image"]:
                player.wait_until(lambda: len(arrays) == len(stamps))
                if len(stamps) == expected[-1, 0]:
                    break
                stamps.append(seconds_of(reader.deserialize(raw, connection.msgtype)))
            outlets[connection.topic].publish(bytes(raw))
        player.wait_until(lambda: len(arrays) == len(stamps))
    assert list(map(seconds_of, arrays)) == stamps
    found = [[n, t.id, t.position.x] for n, array in enumerate(arrays, 1) for t in array.tracks]
    np.testing.assert_allclose(found, expected, atol=0.002)
