import gc
import os
from pathlib import Path

import pytest

from planet_tracker_ros.node.isolation import isolate_ros

WORKER = int(os.getenv("PYTEST_XDIST_WORKER", "gw0")[2:])
isolate_ros(domain=30 + 2 * (os.getppid() % 25) + WORKER % 2)
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
if workers := int(os.getenv("PYTEST_XDIST_WORKER_COUNT", 0)):
    # Their libraries' threads would fight over the cores.
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[WORKER::workers] or cores)
gc.set_threshold(100_000)  # exporting makes millions of objects
SLOWEST = (
    "test_site",
    "test_runtimes",
    "test_hub",
    "test_hub_families",
    "test_accuracy",
    "test_bag_live",
    "test_device_engine",
    "test_eval",
    "test_node",
)


def pytest_collection_modifyitems(items):
    """The slowest files first, so that no worker is left alone at the end."""
    order = {name: place for place, name in enumerate(SLOWEST)}
    items.sort(key=lambda item: order.get(item.path.stem, len(order)))


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("PLANET_TRACKER_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PLANET_TRACKER_DATA does not name the folder of evaluation data")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def private_exports(tmp_path_factory):
    """Keep the tests' exports out of the user's cache, and the hub's downloads in it."""
    from huggingface_hub.constants import HF_HOME

    own = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("XDG_CACHE_HOME", str((own.parent if workers else own) / "cache"))
        yield
