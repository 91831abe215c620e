#!/usr/bin/env bash
# Starts the launch file and runs the tests, in a sourced workspace on a full ROS.
# Its arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
log=$(mktemp)
trap 'rm "$log"' EXIT

ROS_LOCALHOST_ONLY=1 timeout -s INT -k 20 180 ros2 launch planet_tracker_ros tracker.launch.py \
    preset:=realsense proposals:=/boxes runtime:=torch >"$log" 2>&1 &
launch=$!
until grep -q "ready to track" "$log"; do
    kill -0 $launch 2>/dev/null || { cat "$log" && exit 1; }
    sleep 1
done
kill -INT $launch
wait $launch || true
cat "$log"

# ROS's own pytest plugins do not load in a recent pytest.
python -m pytest -p no:launch_testing -p no:launch_ros -ra "$@" | tee "$log"
if grep ^SKIPPED "$log" | grep -vE "PLANET_TRACKER_DATA|cv_bridge does not know|has a GPU|processor has no"; then
    echo "error: these tests must not skip on a full ROS" >&2
    exit 1
fi
