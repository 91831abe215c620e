from glob import glob
from pathlib import Path
from runpy import run_path

from setuptools import find_packages, setup

NAME = "planet_tracker_ros"
HERE = Path(__file__).parent
# ONNX Runtime for Python 3.10 is built for CUDA 12, whose cuDNN would overwrite a later PyTorch's.
GPU = ["onnxruntime-gpu[cuda,cudnn]", 'torch<2.11; python_version<"3.11"']

setup(
    name=NAME,
    version=run_path(str(HERE / NAME / "__init__.py"))["__version__"],
    description="Multi-object tracking with persistent identities and world positions.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[f"{NAME}*"]),
    package_data={f"{NAME}.evaluation.report": ["*.html"]},
    install_requires=(HERE / "requirements.txt").read_text().split(),
    # ONNX Runtime is left to the user, whose build for a GPU must not be replaced.
    extras_require={"onnxruntime": ["onnxruntime"], "gpu": GPU, "ray": ["ray"]},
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
