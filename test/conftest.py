import os
import tempfile
from pathlib import Path

import pytest

from planet_tracker_ros.node.isolation import isolate_ros

isolate_ros(domain=30 + os.getpid() % 50)
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("PLANET_TRACKER_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PLANET_TRACKER_DATA does not name the folder of evaluation data")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def private_exports():
    """Keep the tests' exports out of the user's cache, and the hub's downloads in it."""
    from huggingface_hub.constants import HF_HOME

    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("XDG_CACHE_HOME", folder)
        yield
