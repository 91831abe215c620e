"""Video and zstd topics, and a robot's own TF and shared parameters, over real DDS."""

import pytest
from live import make, message_type, parameters, running
from recordings import video_message, video_packets, zstd_copy
from robot import seen

from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene

SCENE = ToyScene([Board(5, 1)])
ENCODERS = {
    "ffmpeg_image_transport_msgs/FFMPEGPacket": "libx264",
    "foxglove_msgs/CompressedVideo": "libx265",
}


def test_live_h264_and_h265_with_zstd_depth_are_tracked():
    for kind in ENCODERS:
        pytest.importorskip(kind.partition("/")[0])
    arguments = [*parameters(robot_name="rover", camera_timeout=99), "-r", "/tf:=/rover/tf"]
    with running([*arguments, "-r", "image:=video", "-r", "depth:=d/zstd"], ready=False) as player:

        def advertise(name, kind, topic):
            player.destroy_publisher(player.outlets[name])
            player.outlets[name] = player.create_publisher(message_type(kind), topic, 10)

        advertise("depth", "sensor_msgs/CompressedImage", "d/zstd")
        advertise("/tf", "tf2_msgs/TFMessage", "/rover/tf")
        for first, (kind, encoder) in zip((1, 4), ENCODERS.items(), strict=True):
            advertise("image", kind, "video")
            player.wait_for_tracker()
            images = [SCENE.frame(first + index).image for index in range(3)]
            for index, data in video_packets(images, encoder):
                messages = seen(SCENE, first + index, make)
                header = messages["image"].header
                messages["depth"] = zstd_copy(make, messages["depth"])
                messages["image"] = video_message(make, kind, encoder, header, data)
                for topic, message in messages.items():
                    player.outlets[topic].publish(message)
                player.wait_until(lambda: player.heard)
                answer = player.heard.pop("~/tracks")
                assert answer.header.stamp == header.stamp
            (track,) = answer.tracks
            assert (answer.header.frame_id, track.id) == ("odom", 1)
            assert (track.position.x, track.position.y) == pytest.approx((5, 1), abs=0.3)
