"""Files as people really save them read like clean ones, or fail with the file, line and cause."""

import pytest

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.truth import read_truth
from planet_tracker_ros.parameter_file import read_settings
from planet_tracker_ros.replay.camera_file import read_camera
from planet_tracker_ros.text_files import read_sequence_number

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
