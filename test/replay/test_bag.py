import shutil
import sqlite3
import struct
import tracemalloc
from contextlib import closing

import numpy as np
import pytest
from helpers import image_message, info_message, links, transform_message
from mcap.writer import Writer
from recordings import write_bag, write_ros1_bag
from rosbags import rosbag2

from planet_tracker_ros.bags.storage import SALVAGE, Storage, decode
from planet_tracker_ros.bags.types import FIRST_TRACK, make, type_store
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.replay.inputs import Reading, open_recording
from planet_tracker_ros.replay.recording import Faults, Span
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import Topics

LEVEL = (-0.5, 0.5, -0.5, 0.5)


def rows_of(indices, cameras=("/eye",), broken=None):
    """At 10 Hz. Depth and TF come after their image; the mount and the calibration come once."""
    for index in indices:
        time = 100 + index / 10
        if index == 0:
            yield "/tf_static", time, links(transform_message("base", "camera", 0, turn=LEVEL))
        pixels = np.random.default_rng(index).integers(0, 256, (60, 80, 3), np.uint8)
        pixels[0, 0] = index
        image = image_message(pixels, "hsv8" if index == broken else "rgb8", time)
        yield from ((f"{camera}/pixels", time + 0.001, image) for camera in cameras)
        if index == 0:
            yield "/eye/info", time + 0.01, info_message(80, 60, 80, header=image.header)
        depth = image_message(np.full((3, 4), 1000 + index, np.uint16), "16UC1", time + 0.004)
        yield "/range/pixels", time + 0.02, depth
        yield "/tf", time + 0.05, links(transform_message("odom", "base", time, (index, 0, 0)))


def read(path, **reading):
    bag = open_recording(path, Settings(), Reading(**reading))
    found = [
        (f.number, f.image[0, 0, 0], round(1000 * f.depth[0, 0]), f.pose.translation[0])
        for f in bag
    ]
    return found, bag.faults.counts


def expected(indices):
    return [(index + 1, index, 1000 + index, index) for index in indices]


def written(folder, form, rows):
    """The bag, and its one file of messages."""
    storage, _, compression = form.partition(" ")
    if storage == "ROS1":
        return [write_ros1_bag(folder / "é #1.bag", rows, compression)] * 2
    bag = write_bag(folder / "é 1", rows, storage, compression or "NONE")
    bag = bag.rename(folder / "é #1?")
    return bag, next(bag.glob("é*"))


FORMS = [
    "MCAP",
    "MCAP STORAGE",
    "MCAP FILE",
    "MCAP MESSAGE",
    "SQLITE3",
    "SQLITE3 FILE",
    "SQLITE3 MESSAGE",
    "ROS1",
    "ROS1 BZ2",
    "ROS1 LZ4",
]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_frames_as_a_folder_or_as_a_bare_file(tmp_path, form):
    for path in written(tmp_path, form, rows_of(range(5), broken=2)):
        assert read(path) == (expected([0, 1, 3, 4]), {"image": 1})


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_split_bag_is_read_in_numeric_order(tmp_path, storage):
    (tmp_path / "drive").mkdir()
    for index in range(12):
        _, file = written(tmp_path / str(index), storage, rows_of([index]))
        file.rename(tmp_path / "drive" / f"drive_{index}{file.suffix}")
    assert read(tmp_path / "drive") == (expected(range(12)), {})


@pytest.mark.parametrize(
    "form", [form for form in FORMS if form not in ("MCAP MESSAGE", "SQLITE3 MESSAGE")]
)
@pytest.mark.parametrize("share", [0.55, 0.8])
def test_a_cut_off_recording_yields_every_whole_frame_with_a_warning(tmp_path, form, share, caplog):
    bag, file = written(tmp_path, form, rows_of(range(120)))
    if bag.is_dir():
        (bag / "metadata.yaml").unlink()
    data = file.read_bytes()[: int(share * file.stat().st_size)]
    file.write_bytes(data)
    frames = list(open_recording(bag, Settings()))
    assert [(f.number, f.image[0, 0, 0]) for f in frames] == [
        (n + 1, n) for n in range(len(frames))
    ]
    assert all(frame.pose and frame.depth is not None for frame in frames[:-3])
    assert "is cut off" in caplog.text
    if form in ("MCAP", "ROS1"):
        images = (message for topic, _, message in rows_of(range(120)) if topic == "/eye/pixels")
        assert len(frames) == sum(image.data.tobytes() in data for image in images)
    # Compression loses its last block, which holds about nine of these images.
    assert len(frames) > 120 * share - (3 if form == "SQLITE3" else 11)


def test_messages_in_sqlites_log_are_read_and_the_bag_is_left_alone(tmp_path):
    _, file = written(tmp_path, "SQLITE3", rows_of(range(6)))
    database = sqlite3.connect(file, isolation_level=None)
    late = database.execute("SELECT * FROM messages WHERE id > 11").fetchall()
    database.executescript("DELETE FROM messages WHERE id > 11; PRAGMA journal_mode=WAL")
    database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", late)
    crashed = shutil.copytree(file.parent, tmp_path / "crashed")
    database.close()
    before = {path: path.read_bytes() for path in crashed.iterdir()}
    assert read(crashed)[0] == expected(range(6))
    assert before == {path: path.read_bytes() for path in crashed.iterdir()}


def test_offsets_keep_the_numbers_and_what_was_sent_once(tmp_path):
    path = write_bag(tmp_path / "bag", rows_of(range(130)))
    assert read(path, span=Span(12, 12.3)) == (expected([120, 121, 122]), {})
    assert list(open_recording(path, Settings(), Reading(span=Span(12, 12.3))).stamps()) == [
        121,
        122,
        123,
    ]


def test_two_cameras_need_a_choice(tmp_path):
    path = write_bag(tmp_path / "bag", rows_of(range(3), ("/eye", "/rear")))
    with pytest.raises(TrackerError, match="--image-topic: /eye/pixels, /rear/pixels"):
        read(path)
    assert len(read(path, topics=Topics("/rear/pixels"))[0]) == 3


@pytest.mark.parametrize("form", ["MCAP", "SQLITE3", "ROS1"])
@pytest.mark.parametrize("content", [b"", b"nonsense" * 999])
def test_a_file_that_is_no_bag_is_named(tmp_path, form, content):
    bag, file = written(tmp_path, form, rows_of([0]))
    file.write_bytes(content)
    with pytest.raises(TrackerError, match="cannot read the bag"):
        read(bag)


@pytest.mark.parametrize(
    ("name", "size"), [("aruco_images", (1280, 960)), ("single_depth_color_640x480", (640, 480))]
)
def test_real_drivers_ros1_bags_give_calibrated_frames(data, name, size):
    bag = open_recording(data / "driver-bags" / f"{name}.bag", Settings())
    (frame,) = bag
    assert frame.size == size
    assert 0.7 < frame.camera.focal[0] < 1.1
    assert bool(bag.topics.depth and bag.topics.depth_info) == ("depth" in name)


@pytest.mark.parametrize("chunked", [True, False])
@pytest.mark.parametrize(
    ("form", "profile", "encoding"), [("ROS1", "ros1", "ros1"), ("MCAP", "", "cdr")]
)
def test_an_mcap_file_of_ros1_messages_or_of_no_profile_is_not_called_damaged(
    tmp_path, form, profile, encoding, chunked
):
    source = Storage(written(tmp_path, form, rows_of(range(5)))[0], Faults())
    path = tmp_path / "converted.mcap"
    with path.open("wb") as file:
        writer = Writer(file, chunk_size=3000, use_chunking=chunked)
        writer.start(profile)
        ids = {}
        for each in source.counts:
            language = "ros1msg" if each.is_ros1 else "ros2msg"
            name = each.kind.replace("/msg", "")
            schema = writer.register_schema(name, language, each.definition.encode())
            ids[each.topic] = writer.register_channel(each.topic, encoding, schema)
        for channel, time, data in source.entries(ids):
            writer.add_message(ids[channel.topic], time, data, time)
        writer.finish()
    assert read(path) == (expected(range(5)), {})
    path.write_bytes(path.read_bytes()[:-100])
    assert read(path) == (expected(range(5)), {"recording": 1})


def test_a_first_message_at_time_0_changes_neither_the_rate_nor_the_offsets(tmp_path):
    early = ("/tf_static", 0, links(transform_message("base", "imu", 0)))
    path = write_bag(tmp_path / "bag", [early, *rows_of([*range(6), *range(40, 44)])])
    assert open_recording(path, Settings()).rate == pytest.approx(10)
    assert read(path, span=Span(0.2, 0.4)) == (expected([2, 3]), {})


@pytest.mark.parametrize(
    ("storage", "track"),
    [
        ("MCAP", "string extra\n" + FIRST_TRACK),
        ("SQLITE3", FIRST_TRACK + "int8 extra"),
        ("HUMBLE", FIRST_TRACK),
    ],
    ids=["mcap", "sqlite", "no definitions"],
)
def test_a_bag_of_our_messages_from_another_release_is_read(tmp_path, storage, track):
    store, kind = type_store(track), "planet_tracker_msgs/msg/TrackArray"
    tracks = [make("planet_tracker_msgs/Track", id=id, class_name="dog", age=2.5) for id in (4, 9)]
    for each in tracks:
        each.extra = "text" if storage == "MCAP" else 1
    array = make("planet_tracker_msgs/TrackArray", tracks=tracks, overflow=3)
    plugin = rosbag2.StoragePlugin["MCAP" if storage == "MCAP" else "SQLITE3"]
    with rosbag2.Writer(tmp_path / "bag", version=9, storage_plugin=plugin) as writer:
        link = writer.add_connection("/tracks", kind, typestore=store)
        writer.write(link, 1, store.serialize_cdr(array, kind))
    if storage == "HUMBLE":
        with closing(sqlite3.connect(tmp_path / "bag" / "bag.db3")) as database:
            database.executescript("DELETE FROM message_definitions")
    (found,) = map(decode, Storage(tmp_path / "bag", Faults()).entries(["/tracks"]))
    assert [(t.id, t.class_name, t.age) for t in found.tracks] == [(4, "dog", 2.5), (9, "dog", 2.5)]
    assert found.overflow == 3


def mcap_record(opcode, body):
    return struct.pack("<BQ", opcode, len(body)) + body


def nested_chunks(depth):
    body = b""
    for _ in range(depth):
        body = mcap_record(6, bytes(40) + body)
    return body


def ros1_header(*fields):
    header = b"".join(struct.pack("<I", len(field)) + field for field in fields)
    return struct.pack("<I", len(header)) + header


@pytest.mark.parametrize(
    ("form", "tail"),
    [
        ("MCAP", struct.pack("<BQ", 5, 2**29 - 1)),
        ("MCAP", nested_chunks(1200)),
        ("ROS1", b"\xff" * 8),
        ("ROS1", ros1_header(b"op=\x02") + b"\xff" * 8),
        ("ROS1", ros1_header(b"op=\x05", b"compression=lz4") + b"\xff" * 8),
        ("SQLITE3", b"\r\0\0\0\1\0\0\0\xff\xff".ljust(4096, b"\0")),
        ("SQLITE3", b"\r\0\0\0\1\0\0\0\0\x0a".ljust(4096, b"\xff")),
    ],
    ids=range(7),
)
def test_salvage_keeps_what_precedes_an_absurd_length_and_takes_no_memory_for_it(
    tmp_path, form, tail
):
    _, file = written(tmp_path, form, rows_of(range(2)))
    whole = list(SALVAGE[file.suffix](file))
    file.write_bytes(file.read_bytes().removesuffix(b"\x89MCAP0\r\n") + tail)
    tracemalloc.start()
    try:
        salvaged = list(SALVAGE[file.suffix](file))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert salvaged == whole and len(whole) == 8
    assert peak < 2**24


@pytest.mark.parametrize("page_size", [0, 2, 4, 13, 513])
def test_an_sqlite_file_with_an_impossible_page_size_is_named(tmp_path, page_size):
    _, file = written(tmp_path, "SQLITE3", rows_of([0]))
    data = file.read_bytes()
    file.write_bytes(data[:16] + page_size.to_bytes(2, "big") + data[18:])
    with pytest.raises(TrackerError, match="cannot read the bag"):
        read(file)
