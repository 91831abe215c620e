import pytest

from planet_tracker_ros.messages.definitions import DEFINITIONS
from planet_tracker_ros.replay.bag_types import type_store

UPSTREAM = {
    "TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
    "Detection2DArray": "214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968",
    "Detection3DArray": "793f5eab9595ac1c0da07873cc859db42eae51f0ee76056db8562515d830e018",
    "LabelInfo": "3d37df4015cdf660cc851c51897f2acd957e1ca6205ba0a99aebffb9406b0783",
}


@pytest.mark.parametrize("name", UPSTREAM)
def test_our_definitions_have_upstreams_type_hashes(name):
    store = type_store()
    (package,) = (package for package, messages in DEFINITIONS.items() if name in messages)
    assert store.hash_rihs01(f"{package}/msg/{name}") == f"RIHS01_{UPSTREAM[name]}"
