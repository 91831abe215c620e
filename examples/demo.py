"""Plays a clip to the tracker node, and leaves a video of the tracks with a map beside it."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

import yaml
from tqdm import tqdm

from planet_tracker_ros.cache import cache_entry, entry_name
from planet_tracker_ros.cli.inputs import tracking_files
from planet_tracker_ros.cli.options import add_input_options, reading_from, settings_from
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.track_array import result_from
from planet_tracker_ros.node.isolation import isolate_ros
from planet_tracker_ros.replay.inputs import open_recording
from planet_tracker_ros.replay.run import peek, track_recording
from planet_tracker_ros.results.folder import Extras, ResultFolder, check_folder
from planet_tracker_ros.shell import run_command
from planet_tracker_ros.tracker import load_tracker

OUT = Path("demo")  # the only folder whose earlier results it replaces
PETS = [
    *("--fps", "7", "--set", "geometry=ground", "--set", "classes=person"),
    *("--camera", str(Path(__file__).with_name("pets_camera.yaml"))),
    *("--pose", "-28.9402", "-19.5291", "7.0657", "0.702612", "-0.384963", "0.25887", "-0.53956"),
]
# Package lists of our own, so that this needs no root.
DOWNLOAD = """
mkdir -p lists/partial
apt="apt-get -qq -o Dir::State::Lists=$PWD/lists -o Dir::Cache=$PWD -o Debug::NoLocking=1"
$apt update
$apt download opencv-doc
dpkg-deb --fsys-tarfile opencv-doc*.deb | tar -xO --wildcards '*/vtest.avi' > vtest.avi
"""


def sample_clip():
    with cache_entry(entry_name("demo", DOWNLOAD)) as folder:
        clip = folder / "vtest.avi"
        if not clip.exists():
            print("Downloading OpenCV's vtest.avi, from the package opencv-doc.", flush=True)
            with tempfile.TemporaryDirectory() as scratch:
                done = subprocess.run(["bash", "-c", DOWNLOAD], cwd=scratch, capture_output=True)
                if done.returncode:
                    cause = done.stderr.decode(errors="replace").strip().splitlines()[0]
                    advice = "try make demo INPUT=clip.mp4"
                    raise TrackerError(f"cannot get opencv-doc ({cause}): {advice}")
                shutil.move(Path(scratch, clip.name), clip)
    return clip


def play_to_node(recording, settings, out, extras):
    import rclpy

    from planet_tracker_ros.node.player import Player, node_process

    first, frames = peek(recording)
    isolate_ros(domain=80 + os.getpid() % 20)
    rclpy.init()
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        values = asdict(settings) | {"autostart": True, "wait_for_detector": True}
        yaml.safe_dump({"/**": {"ros__parameters": values}}, file)
        file.flush()
        with node_process(["--params-file", file.name]) as process:
            player = Player(process, settings.world_frame)
            player.wait_for_tracker()
            with ResultFolder(out, first, recording.rate, settings, extras, {}) as results:
                for frame in tqdm(frames, total=recording.length, unit="frame", disable=None):
                    results.write(frame, result_from(player.play(frame), settings.world_frame))
    player.destroy_node()
    rclpy.try_shutdown()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path, nargs="?", metavar="INPUT")
    parser.add_argument("--out", type=Path, default=OUT, metavar="DIR")
    add_input_options(parser)
    options = parser.parse_args()
    if options.input is None:
        options = parser.parse_args([str(sample_clip()), *PETS, *sys.argv[1:]])
    settings = settings_from(options)
    recording = open_recording(options.input, settings, reading_from(options))
    extras = Extras(
        video=True, overwrite=options.out == OUT, inputs=tracking_files(options, settings)
    )
    check_folder(options.out, extras)
    if find_spec("rclpy"):
        play_to_node(recording, settings, options.out, extras)
    else:
        print("rclpy is not available here, so the clip is tracked directly, without the node.")
        track_recording(recording, load_tracker(settings), options.out, extras, progress=True)
    print(f"Open {options.out / 'tracks.mp4'}")


if __name__ == "__main__":
    sys.exit(run_command(main))
