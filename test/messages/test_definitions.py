import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from planet_tracker_ros.messages.definitions import DEFINITIONS

UPSTREAM = {
    "TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
    "Detection2DArray": "214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968",
    "Detection3DArray": "793f5eab9595ac1c0da07873cc859db42eae51f0ee76056db8562515d830e018",
}


@pytest.mark.parametrize("name", UPSTREAM)
def test_our_definitions_have_upstreams_type_hashes(name):
    store = get_typestore(Stores.ROS2_JAZZY)
    for package, messages in DEFINITIONS.items():
        for message, fields in messages.items():
            store.register(get_types_from_msg("\n".join(fields), f"{package}/msg/{message}"))
    (package,) = (package for package, messages in DEFINITIONS.items() if name in messages)
    assert store.hash_rihs01(f"{package}/msg/{name}") == f"RIHS01_{UPSTREAM[name]}"
