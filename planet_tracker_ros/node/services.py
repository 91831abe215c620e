"""The node's services."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.node.message_types import service_type
from planet_tracker_ros.node.pipeline import Pipeline


def create_services(node: Node, pipeline: Callable[[], Pipeline]) -> None:
    """`pipeline` raises while there is none."""

    def reset(_: Any, response: Any) -> str:
        pipeline().reset()
        return "every track is forgotten"

    def select_target(request: Any, response: Any) -> str:
        response.id = pipeline().select(request.id, request.class_name.strip())
        return f"following {response.id or 'nothing'}"

    node.create_service(service_type("std_srvs/Trigger"), "~/reset", _answering(reset))
    node.create_service(
        service_type("planet_tracker_msgs/SelectTarget"),
        "~/select_target",
        _answering(select_target),
    )


def refuse_impossible_transitions(node: Node) -> None:
    """rclpy would raise out of the executor, and never answer."""
    (service,) = (each for each in node.services if each.srv_name.endswith("change_state"))
    change_state = service.callback

    def callback(request: Any, response: Any) -> Any:
        try:
            return change_state(request, response)
        except RuntimeError:
            return response

    service.callback = callback


def _answering(action: Callable[[Any, Any], str]) -> Callable[[Any, Any], Any]:
    def callback(request: Any, response: Any) -> Any:
        try:
            response.message, response.success = action(request, response), True
        except TrackerError as error:
            response.message = str(error)
        return response

    return callback
