#!/usr/bin/env bash
# Makes .venv from the given Python. It sees the sourced ROS, or else gets ROS as wheels.
set -eo pipefail
python=$1 identity=$2

if [ "$(cat .venv/.identity 2>/dev/null)" != "$identity" ]; then
    echo "Making .venv with $python."
    rm -rf .venv build install # the messages are compiled for one Python
    "$python" -m venv ${ROS_DISTRO:+--system-site-packages} .venv
    touch .venv/COLCON_IGNORE
    echo "$identity" >.venv/.identity
fi
. .venv/bin/activate

if [ -n "$ROS_DISTRO" ]; then
    # ROS was built against the system's NumPy, and a Jetson has its own PyTorch.
    options=$(python -c 'import numpy; print(f"numpy=={numpy.__version__[0]}.*")' || true)
else
    options=--upgrade
fi
install() { pip install --quiet --disable-pip-version-check --no-compile $options "$@"; }

echo "Installing Python packages into .venv; PyTorch is several GB."
install -r requirements.txt -r .setup/tools.txt
install --no-deps trackeval

version=$(python -c 'import sys; print("%d.%d" % sys.version_info[:2])')
for package in $(grep -v '^#' .setup/optional.txt); do
    if [ "$version" = "$(tr -d '[:space:]' <.python-version)" ]; then
        install "$package"
    elif ! install --only-binary "$package" "$package" 2>/dev/null; then
        echo "Going on without $package: pip has no build of it for Python $version."
    fi
done

if [ -z "$ROS_DISTRO" ]; then
    if [ "$(uname -sm)" != "Linux x86_64" ] || ! command -v c++ >/dev/null; then
        echo "Going on without rclpy: its wheels need Linux on x86_64 and a C++ compiler."
    else
        install -r .setup/ros-wheels.txt cmake ||
            echo "Going on without rclpy: its wheels could not be installed."
    fi
fi
