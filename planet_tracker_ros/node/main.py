"""The tracker_node command."""

import signal
import sys
import threading
from contextlib import suppress

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.shell import run_command

POLL_SECONDS = 0.2
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def main() -> int:
    for stop in STOP_SIGNALS:
        signal.signal(stop, _stop_once)
    return run_command(_run, interrupted=0)


def _stop_once(*_: object) -> None:
    """Under ros2 launch, Ctrl-C arrives twice, and the second must not break the shutdown."""
    for stop in STOP_SIGNALS:
        signal.signal(stop, signal.SIG_IGN)
    raise KeyboardInterrupt


def _run() -> None:
    try:
        import rclpy
        from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
        from rclpy.signals import SignalHandlerOptions

        from planet_tracker_ros.node.tracker_node import TrackerNode
    except ImportError as error:
        raise TrackerError(f"the node needs a sourced ROS 2: {first_line(error)}") from error
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise TrackerError(f"ROS cannot start: {first_line(error)}") from error

    node, executor, stopping = TrackerNode(), SingleThreadedExecutor(), threading.Event()
    executor.add_node(node)

    def spin() -> None:
        with suppress(ExternalShutdownException):
            while not stopping.is_set():
                executor.spin_once(POLL_SECONDS)

    callbacks = threading.Thread(target=spin)
    callbacks.start()
    try:
        while callbacks.is_alive():
            node.track_next(POLL_SECONDS)
        raise TrackerError("the node's callbacks have stopped")
    finally:
        stopping.set()
        callbacks.join()
        node.destroy_node()
        rclpy.try_shutdown()


if __name__ == "__main__":
    sys.exit(main())
