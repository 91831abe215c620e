from glob import glob
from pathlib import Path

from setuptools import find_packages, setup

NAME = "planet_tracker_ros"

setup(
    name=NAME,
    version="0.1.0",
    description="Multi-object tracking with persistent identities and world positions.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[f"{NAME}*"]),
    package_data={f"{NAME}.evaluation.report": ["*.html"]},
    install_requires=Path(__file__).with_name("requirements.txt").read_text().split(),
    # ONNX Runtime is left to the user, whose build for a GPU must not be replaced.
    extras_require={"onnxruntime": ["onnxruntime"], "gpu": ["onnxruntime-gpu"], "ray": ["ray"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"config/ament/{NAME}"]),
        (f"lib/{NAME}", ["config/ament/tracker_node"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/config", glob("config/*.*")),
        (f"share/{NAME}/config/presets", glob("config/presets/*")),
        (f"share/{NAME}/config/recipes", glob("config/recipes/*")),
        (f"share/{NAME}/launch", glob("launch/*.py")),
        (f"share/{NAME}/planet_tracker_msgs/msg", glob("planet_tracker_msgs/msg/*")),
        (f"share/{NAME}/models", glob("models/*")),
    ],
    entry_points={
        "console_scripts": [
            f"planet-tracker = {NAME}.cli.main:main",
            f"tracker_node = {NAME}.node.main:main",
        ]
    },
)
