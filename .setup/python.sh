#!/usr/bin/env bash
# Prints the interpreter for .venv: the sourced ROS's, or that of .python-version, or python3.
wanted=$(tr -d '[:space:]' <.python-version)

# Prints the first of the commands that runs the code, and stops.
take() {
    local code=$1 command
    shift
    for command; do
        "$command" -c "import os, sys; $code; print(os.path.realpath(sys.executable))" 2>/dev/null &&
            exit
    done
}

if [ -n "$ROS_DISTRO" ]; then
    named=$(grep -om1 'python3\.[0-9]\+' <<<"$PYTHONPATH" | head -1)
    cd / # here, pyenv would follow .python-version
    take "import rclpy" ${named:+"/usr/bin/$named" "$named"} /usr/bin/python3 python3
else
    take pass "python$wanted"
    cd /
fi
take "assert sys.version_info >= (3, 10)" python3 /usr/bin/python3
echo "error: Python 3.10 or later is needed, and $wanted is best" >&2
exit 1
