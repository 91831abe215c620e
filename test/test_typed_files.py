"""Files as people really save them read like clean ones, or fail with the file, line and cause."""

import numpy as np
import pytest

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.truth import read_truth
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.labels.imported import read_trajectory
from planet_tracker_ros.parameter_file import read_settings
from planet_tracker_ros.replay.camera_file import read_camera
from planet_tracker_ros.text_files import read_json, read_sequence_number, read_yaml

CAMERA = (
    "image_width: 64\nimage_height: 48\ncamera_matrix:\n  data: [50, 0, 32, 0, 50, 24, 0, 0, 1]\n"
)
# Each kind's reader, a clean file, a header for it, and a spoiling with its complaint.
KINDS = {
    "gt": (
        lambda path: read_truth(path).rows.tolist(),
        "1,1,5,5,9,9,1,1,1\n2,1,6,5,9,9,1,1,1\n",
        "frame,id,x,y,w,h",
        ("6", "six", "line 2: left must be"),
    ),
    "seqinfo": (
        lambda path: read_sequence_number(path, "frameRate"),
        "[Sequence]\nframeRate=7\n",
        "My clip",
        ("7", "fast", "line 2: frameRate must be"),
    ),
    "camera": (
        read_camera,
        CAMERA,
        "%YAML:1.0",
        ("24, ", "", "line 3: camera_matrix must have data of 9"),
    ),
    "params": (
        read_settings,
        "classes: dog\nexit_frames: 4\n",
        "# Mine",
        ("4", "-4", "line 2: exit_frames must be"),
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_bom_crlf_blank_lines_spaces_and_a_header_change_nothing(tmp_path, kind):
    read, clean, header, _ = KINDS[kind]
    messy = (
        f"\ufeff{header}\n{clean}".replace("\n", "  \r\n\r\n")
        .replace(",", " , ")
        .replace("=", " = ")
    )
    (tmp_path / "clean").write_text(clean)
    (tmp_path / "désordre").write_bytes(messy.encode())
    assert read(tmp_path / "désordre") == read(tmp_path / "clean")


@pytest.mark.parametrize("kind", KINDS)
def test_a_fault_names_the_file_the_line_and_the_cause(tmp_path, kind):
    read, clean, _, (good, bad, complaint) = KINDS[kind]
    (tmp_path / "typed").write_text(clean.replace(good, bad))
    with pytest.raises(TrackerError, match=f"typed, {complaint}"):
        read(tmp_path / "typed")


def test_of_tum_rows_with_a_repeated_stamp_the_last_holds(tmp_path):
    def trajectory(*times):
        rows = (f"{time} {x} 0 0 0 0 0 1\n" for x, time in enumerate(times))
        (tmp_path / "poses.txt").write_text("".join(rows))
        return read_trajectory(tmp_path / "poses.txt", own_clock=True)

    add = trajectory(1, 2, 2, 3)
    frames = (add(Frame(np.zeros((2, 2, 3), np.uint8), time)) for time in (1, 2, 2.5))
    assert [frame.pose.translation[0] for frame in frames] == [0, 2, 2.5]
    with pytest.raises(TrackerError, match="times increase"):
        trajectory(1, 3, 2)
    with pytest.raises(TrackerError, match="more digits"):
        trajectory(*["1.30503e+09"] * 5)


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_yaml, "a: 2020-13-45"),
        (read_yaml, "a: " + "9" * 5000),
        (read_yaml, "a: " + "- " * 3000),
        (read_yaml, "a: !!timestamp x"),
        (read_yaml, "a: !!bool x"),
        (read_yaml, "a: !!float"),
        (read_json, "[" * 200_000),
        (read_settings, "a: &a {b: *a}"),
    ],
    ids=range(8),
)
def test_text_that_breaks_its_parser_is_refused_by_the_files_name(tmp_path, read, text):
    (tmp_path / "typed").write_text(text)
    with pytest.raises(TrackerError, match="typed"):
        read(tmp_path / "typed")
