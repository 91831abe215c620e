"""Writes the message packages that this ROS lacks, and mends the wheels' CMake files."""

import re
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path

OURS = Path("planet_tracker_msgs")
TARGET = Path("build/interfaces")


def write_package(name, messages):
    """A copy of our own message package, with another name and other messages."""
    (TARGET / name / "msg").mkdir(parents=True, exist_ok=True)
    for message, fields in messages.items():
        (TARGET / name / "msg" / f"{message}.msg").write_text("\n".join(fields) + "\n")
    listed = "".join(f"  msg/{message}.msg\n" for message in messages)
    for file in ("CMakeLists.txt", "package.xml"):
        text = (OURS / file).read_text().replace("std_msgs vision_msgs", "std_msgs")
        text = re.sub(r".*vision_msgs.*\n", "", text).replace(OURS.name, name)
        (TARGET / name / file).write_text(re.sub(r"(  (msg|srv)/.*\n)+", listed, text))


def mend_wheels():
    """They name the Python of the machine that built them."""
    for path in Path(sys.prefix, "share").rglob("*.cmake"):
        text = path.read_text()
        mended = re.sub(r'"/(opt|tmp)/[^"]*python[^"]*"', '""', text)
        if mended != text:
            path.write_text(mended)


if __name__ == "__main__":
    mend_wheels()
    TARGET.mkdir(parents=True, exist_ok=True)
    definitions = runpy.run_path("planet_tracker_ros/messages/definitions.py")["DEFINITIONS"]
    for package, messages in definitions.items():
        if not find_spec(package):
            write_package(package, messages)
