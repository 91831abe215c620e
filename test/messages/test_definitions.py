import pytest
from helpers import UPSTREAM

from planet_tracker_ros.bags.types import type_store
from planet_tracker_ros.messages.definitions import DEFINITIONS


@pytest.mark.parametrize("name", UPSTREAM)
def test_our_definitions_have_upstreams_type_hashes(name):
    store = type_store()
    (package,) = (package for package, messages in DEFINITIONS.items() if name in messages)
    assert store.hash_rihs01(f"{package}/msg/{name}") == f"RIHS01_{UPSTREAM[name]}"
