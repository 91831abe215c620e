import os
import shutil
import subprocess
import sys

from helpers import ROOT

SHIPPED = ("config", "launch", "models", "planet_tracker_msgs/msg")
PROBE = """
from planet_tracker_ros.bags.types import make
from planet_tracker_ros.presets import read_preset
from planet_tracker_ros.runtime.model_folder import read_model
from planet_tracker_ros.tracker.assembly import checkpoint_of

make("planet_tracker_msgs/Track")
settings, _ = read_preset("realsense", {})
print(read_model(checkpoint_of(settings)).path)
"""


def test_an_installed_wheel_finds_its_files_outside_the_checkout(tmp_path):
    source, prefix = tmp_path / "source", tmp_path / "prefix"
    for folder in (*SHIPPED, "planet_tracker_ros"):  # a build leaves files in its source
        shutil.copytree(ROOT / folder, source / folder)
    for file in ("package.xml", "pyproject.toml", "requirements.txt", "setup.py"):
        shutil.copy(ROOT / file, source)
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--ignore-installed"]
    subprocess.run([*pip, "--no-build-isolation", "--prefix", prefix, source], check=True)
    shutil.rmtree(source)
    [package] = prefix.glob("lib*/python*/*/planet_tracker_ros")

    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(package.parent)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert "doctor" in run(prefix / "bin/planet-tracker", "--help")
    assert run(sys.executable, "-c", PROBE).startswith(str(prefix))
    assert (package / "evaluation/report/page.html").exists()
    assert os.access(prefix / "lib/planet_tracker_ros/tracker_node", os.X_OK)
    for file in (file for folder in SHIPPED for file in (ROOT / folder).rglob("*.*")):
        installed = prefix / "share/planet_tracker_ros" / file.relative_to(ROOT)
        assert installed.exists() or file.suffix == ".pyc"
