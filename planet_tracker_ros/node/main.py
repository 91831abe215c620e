"""The tracker_node command."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.shell import run_command

POLL_SECONDS, PARTING_SECONDS = 0.1, 1.5


class Threads:
    """The main thread only waits, so that Ctrl-C is heard even while a network is exported."""

    def __init__(self) -> None:
        self.stopping = False
        self.started: list[threading.Thread] = []
        self.faults: list[Exception] = []

    def stop(self, *_: object) -> None:
        self.stopping = True

    def repeat(
        self, step: Callable[[float], object], first: Callable[[], None] = lambda: None
    ) -> None:
        def run() -> None:
            try:
                first()
                while not self.stopping:
                    step(POLL_SECONDS)
            except Exception as error:
                self.faults.append(error)
                self.stop()

        self.started.append(threading.Thread(target=run, daemon=True))
        self.started[-1].start()

    def wait(self) -> None:
        while not self.stopping:
            time.sleep(POLL_SECONDS)
        for thread in self.started:
            thread.join(PARTING_SECONDS)
        if self.faults:
            raise self.faults[0]


def main() -> int:
    threads = Threads()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, threads.stop)
    status = run_command(lambda: _run(threads))
    # Python's own exit would crash under a thread that is inside a library, and would restore
    # the default handlers just as ros2 launch sends its second Ctrl-C.
    sys.stderr.flush()
    os._exit(status)


def _run(threads: Threads) -> None:
    with suppress(ImportError):
        from tqdm import tqdm

        tqdm.set_lock(threading.RLock())  # libraries use it, and its semaphore would leak at exit
    try:
        import rclpy
        from rclpy.executors import SingleThreadedExecutor
        from rclpy.signals import SignalHandlerOptions

        from planet_tracker_ros.node.tracker_node import TrackerNode
    except ImportError as error:
        raise TrackerError(f"the node needs a sourced ROS 2: {first_line(error)}") from error
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise TrackerError(f"ROS cannot start: {first_line(error)}") from error

    node, executor = TrackerNode(), SingleThreadedExecutor()
    executor.add_node(node)
    threads.repeat(executor.spin_once)
    threads.repeat(node.track_next, first=node.start)
    try:
        threads.wait()
    finally:
        node.on_deactivate(None)
        if not any(thread.is_alive() for thread in threads.started):
            node.destroy_node()
            rclpy.try_shutdown()


if __name__ == "__main__":
    sys.exit(main())
