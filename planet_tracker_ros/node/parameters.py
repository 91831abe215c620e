"""The settings as ROS parameters."""

from collections.abc import Iterable
from dataclasses import Field, fields
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from planet_tracker_ros.parameter_file import ROS_OWN, is_for_other_nodes
from planet_tracker_ros.settings import LIVE, Settings, allowed_values


def declare_settings(node: Node) -> Settings:
    """The node must have declared its overrides by itself, so that a misspelt one shows."""
    given = our_values(node.get_parameters_by_prefix("").values())
    # By now a file's /** cannot be told from this node's own section.
    others = sorted(filter(is_for_other_nodes, given))
    settings = Settings().changed({name: given[name] for name in given if name not in others})
    if others:
        node.get_logger().warning(f"ignoring parameters that are no settings: {', '.join(others)}")
    for name in given:
        node.undeclare_parameter(name)
    for definition in fields(settings):
        value = getattr(settings, definition.name)
        node.declare_parameter(
            definition.name, value, _descriptor(definition), ignore_override=True
        )
    return settings


def our_values(parameters: Iterable[Any]) -> dict[str, Any]:
    return {each.name: each.value for each in parameters if not each.name.startswith(ROS_OWN)}


def _descriptor(definition: Field) -> ParameterDescriptor:
    when = "" if definition.name in LIVE else "; changes only while the node is unconfigured"
    descriptor = ParameterDescriptor(
        description=definition.metadata["meaning"],
        additional_constraints=allowed_values(definition) + when,
        dynamic_typing=True,  # so that 1 will do for 1.0
    )
    if (kind := type(definition.default)) in (int, float):
        lowest, highest = definition.metadata["allowed"]
        limits = {"from_value": min(lowest, definition.default), "to_value": highest}
        if kind is int:
            descriptor.integer_range = [IntegerRange(**limits)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(**limits)]
    return descriptor
