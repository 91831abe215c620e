"""The settings as ROS parameters."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.parameter_file import ROS_OWN
from planet_tracker_ros.settings import Settings, allowed_values

LIVE = ("entry_threshold", "exit_threshold", "exit_frames", "identity_threshold", "memory_stride")


def declare_settings(node: Node) -> Settings:
    """The node must have declared its overrides by itself, so that a misspelt one shows."""
    given = _ours(node.get_parameters_by_prefix("").values())
    settings = Settings().changed(given)
    for name in given:
        node.undeclare_parameter(name)
    for definition in fields(settings):
        descriptor = ParameterDescriptor(
            description=definition.metadata["meaning"],
            additional_constraints=allowed_values(definition),
            read_only=definition.name not in LIVE,
            dynamic_typing=True,  # so that 1 will do for 1.0
        )
        value = getattr(settings, definition.name)
        node.declare_parameter(definition.name, value, descriptor, ignore_override=True)
    return settings


def follow_changes(node: Node, settings: Settings, apply: Callable[[Settings], None]) -> None:
    def on_set(parameters: list[Any]) -> SetParametersResult:
        nonlocal settings
        try:
            settings = settings.changed(_ours(parameters))
        except TrackerError as error:
            return SetParametersResult(successful=False, reason=str(error))
        apply(settings)
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)


def _ours(parameters: Any) -> dict[str, Any]:
    return {each.name: each.value for each in parameters if not each.name.startswith(ROS_OWN)}
