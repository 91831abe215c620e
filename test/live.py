"""The node in its own process, over real DDS."""

import signal
from contextlib import contextmanager

import pytest
from helpers import ROOT

rclpy = pytest.importorskip(
    "rclpy", reason="rclpy has wheels only for Linux on x86_64, up to Python 3.14"
)

from planet_tracker_ros.node.message_types import make, message_type, service_type
from planet_tracker_ros.node.player import Player, node_process

__all__ = ["Player", "make", "message_type", "node_process", "rclpy"]


def parameters(**values):
    values = {"detector": "topic", "runtime": "torch", "device": "cpu"} | values
    return [part for name, value in values.items() for part in ("-p", f"{name}:={value}")]


@contextmanager
def ros():
    rclpy.init()
    try:
        yield
    finally:
        rclpy.shutdown()


@contextmanager
def running(arguments, ready=True, patience=120, **options):
    with ros(), node_process(arguments, cwd=ROOT) as process:
        player = Player(process, patience=patience, **options)
        if ready:
            player.wait_for_tracker()
        yield player
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
        player.destroy_node()


def call(player, kind, name, **fields):
    client = player.create_client(service_type(kind), f"planet_tracker/{name}")
    player.wait_until(client.service_is_ready)
    player.pause(0.3)  # the answer is lost if the node has not yet discovered the client
    answer = client.call_async(client.srv_type.Request(**fields))
    player.wait_until(answer.done)
    return answer.result()


def set_parameter(player, name, value):
    parameters = [rclpy.Parameter(name, value=value).to_parameter_msg()]
    return call(
        player, "rcl_interfaces/SetParameters", "set_parameters", parameters=parameters
    ).results[0]


def diagnostics(player):
    """The next one's values."""
    heard = []
    player.create_subscription(
        message_type("diagnostic_msgs/DiagnosticArray"), "/diagnostics", heard.append, 1
    )
    player.wait_until(lambda: heard)
    return {pair.key: pair.value for status in heard[0].status for pair in status.values}
