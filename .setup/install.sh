#!/usr/bin/env bash
# Makes .venv. It sees the sourced ROS if there is one, and otherwise gets ROS as wheels.
set -eo pipefail

python3 -c 'import sys; sys.version_info < (3, 10) and sys.exit("error: Python 3.10 or later is needed")'
python3 -m venv ${ROS_DISTRO:+--system-site-packages} .venv
touch .venv/COLCON_IGNORE
. .venv/bin/activate

echo "Installing Python packages into .venv; PyTorch is several GB."
# A sourced ROS was built against the system's NumPy.
numpy=$(python -c 'import numpy; print("numpy<2" if numpy.__version__ < "2" else "")' 2>/dev/null || true)
pip install --quiet --disable-pip-version-check -r requirements.txt -r .setup/tools.txt $numpy
pip install --quiet --disable-pip-version-check --no-deps trackeval

if [ -z "$ROS_DISTRO" ]; then
    if [ "$(uname -sm)" != "Linux x86_64" ] || ! command -v c++ >/dev/null; then
        echo "Going on without rclpy: its wheels need Linux on x86_64 and a C++ compiler."
    else
        command -v cmake >/dev/null || cmake="cmake<4"
        pip install --quiet --disable-pip-version-check -r .setup/ros-wheels.txt $cmake ||
            echo "Going on without rclpy: its wheels could not be installed."
    fi
fi
