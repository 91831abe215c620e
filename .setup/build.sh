#!/usr/bin/env bash
# Builds `messages` or the `package` into install/. The scripts get the Python that runs colcon.
set -eo pipefail
. .venv/bin/activate

build() {
    python -m colcon build --base-paths "$@" --event-handlers console_direct- \
        --cmake-args -DBUILD_TESTING=OFF -Wno-dev ||
        { cat log/latest_build/*/stderr.log >&2; exit 1; }
}

mkdir -p install
if [ "$1" = package ]; then
    rm -rf build/planet_tracker_ros install/planet_tracker_ros
    build .
elif python -c 'import rclpy' 2>/dev/null; then
    python .setup/interfaces.py
    AMENT_PREFIX_PATH="${ROS_DISTRO:+$AMENT_PREFIX_PATH:}$VIRTUAL_ENV" \
        build planet_tracker_msgs build/interfaces
fi
