"""H.264 and H.265 topics, in bags and in the node's inbox."""

import threading
import time

import numpy as np
import pytest
from helpers import header, make
from recordings import video_message, video_packets, write_bag

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.assembly import Assembler
from planet_tracker_ros.messages.patience import LONGEST_WAIT
from planet_tracker_ros.node.health import Health
from planet_tracker_ros.node.inbox import Inbox
from planet_tracker_ros.node.packet_queue import MAX_QUEUED_PACKETS
from planet_tracker_ros.replay.inputs import Reading, open_recording
from planet_tracker_ros.replay.recording import Span
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import NODE_TOPICS

FFMPEG, FOXGLOVE = "ffmpeg_image_transport_msgs/FFMPEGPacket", "foxglove_msgs/CompressedVideo"
WAVES = 128 + 90 * np.sin(np.indices((64, 96, 1))[1] / 5 + [0, 0.4, 0.8])
IMAGES = [np.roll(WAVES, 3 * index, 1).astype(np.uint8) for index in range(80)]


def bag_of(folder, packets, kind=FFMPEG, form="libx264", **reading):
    rows = [
        ("/eye/video", 1 + sent / 10, video_message(make, kind, form, header(1 + index / 10), data))
        for sent, (index, data) in enumerate(packets)
    ]
    return open_recording(write_bag(folder / "bag", rows), Settings(), Reading(**reading))


def index_of(frame):
    """By its stamp, which must be that of its picture."""
    index = round(10 * (frame.time - 1))
    assert np.abs(frame.image.astype(int) - IMAGES[index]).mean() < 4
    assert frame.frame_id == "camera"
    return index


def contents(bag):
    return [(frame.number, index_of(frame)) for frame in bag]


@pytest.mark.parametrize("b_frames", [0, 2])
@pytest.mark.parametrize(
    ("kind", "encoder", "form"),
    [
        (FFMPEG, "libx264", "h264;yuv420p;bgr8;rgb8"),
        (FFMPEG, "libx265", "hevc_nvenc"),
        (FOXGLOVE, "libx264", "h264"),
        (FOXGLOVE, "libx265", "h265"),
        ("sensor_msgs/CompressedImage", "libx264", "h264"),
    ],
)
def test_a_bag_of_h264_or_h265_gives_every_picture_with_its_stamp(
    tmp_path, kind, encoder, form, b_frames
):
    bag = bag_of(tmp_path, video_packets(IMAGES[:12], encoder, b_frames=b_frames), kind, form)
    assert contents(bag) == [(index + 1, index) for index in range(12)]
    assert bag.stamps() == pytest.approx({index + 1: 1 + index / 10 for index in range(12)})
    assert not bag.faults.counts["image"] and bag.rate == pytest.approx(10)


@pytest.mark.parametrize("encoder", ["libx264", "libx265"])
def test_a_recording_that_starts_between_key_frames_waits_for_one(tmp_path, encoder):
    bag = bag_of(tmp_path, video_packets(IMAGES[:12], encoder)[3:], form=encoder)
    assert contents(bag) == [(index - 2, index) for index in range(8, 12)]
    assert bag.faults.counts["image"] == 5 and "key frame" in bag.faults.causes["image"]


def test_a_video_that_refreshes_gradually_needs_no_key_frame(tmp_path):
    packets = video_packets(IMAGES[:30], more=":intra-refresh=1")
    assert contents(bag_of(tmp_path, packets[3:]))[-10:] == [(n - 2, n) for n in range(20, 30)]


def test_a_span_of_a_video_is_decoded_from_the_key_frame_before_it(tmp_path):
    bag = bag_of(tmp_path, video_packets(IMAGES[:12]), span=Span(0.3, 0.6))
    assert (contents(bag), bag.faults.counts["image"]) == ([(4, 3), (5, 4), (6, 5)], 0)


@pytest.mark.parametrize("kept", [0, 3, 12])
def test_pictures_that_build_on_a_damaged_packet_are_withheld(tmp_path, kept):
    packets = video_packets(IMAGES[:10])
    packets[3] = 3, packets[3][1][:kept]
    bag = bag_of(tmp_path, packets)
    assert contents(bag) == [(index + 1, index) for index in (0, 1, 2, 8, 9)]
    assert bag.faults.counts["image"] == 5 and "damaged" in bag.faults.causes["image"]


def test_another_codec_is_named(tmp_path):
    with pytest.raises(TrackerError, match="the video is 'vp9': republish"):
        list(bag_of(tmp_path, [(0, b"data")], FOXGLOVE, "vp9"))


def inbox_after(count, stalled=False):
    """A `stalled` decoder does nothing until all the packets have come."""
    health = Health(lambda _: None)
    inbox = Inbox(Assembler(Settings(), NODE_TOPICS, health.warn), health, make)
    go = threading.Event()
    inbox.video.thread.submit(go.wait, 10 * stalled)
    for index, data in video_packets(IMAGES[:count], key_interval=35):
        message = video_message(make, FOXGLOVE, "h264", header(1 + index / 10), data)
        inbox.guarded(inbox.add_image)(message)
    go.set()
    inbox.video.thread.shutdown()
    time.sleep(LONGEST_WAIT)  # for the depth that never comes
    return inbox


def test_the_node_decodes_every_packet_although_it_drops_their_pictures():
    inbox = inbox_after(30)
    decode, arrival = inbox.take(timeout=1, work=1)
    assert (arrival.number, index_of(decode())) == (30, 29)
    assert inbox.health.counts == {"received": 30, "dropped": 29}


def test_a_node_that_cannot_decode_in_time_skips_to_a_key_frame():
    inbox = inbox_after(MAX_QUEUED_PACKETS + 20, stalled=True)
    assert [index_of(inbox.take(1, work=0)[0]()) for _ in range(10)] == list(range(70, 80))
    assert inbox.health.counts == {"received": 80, "dropped": 60, "rejected": 10}
