# NOT YET RUN: nobody has built this image. It follows docs/install.md.
# humble, jazzy or lyrical
ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}-ros-base AS workspace
SHELL ["/bin/bash", "-c"]
ENV PATH=/ws/.venv/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /ws

# The dependencies come first, so that a change to the code does not install them again.
COPY package.xml requirements.txt src/planet_tracker_ros/
COPY planet_tracker_msgs/package.xml src/planet_tracker_ros/planet_tracker_msgs/
RUN ln -s planet_tracker_ros/planet_tracker_msgs src/ \
    && apt-get update && rosdep update --rosdistro "$ROS_DISTRO" \
    && rosdep install --from-paths src --ignore-src -y -t buildtool -t build -t exec --skip-keys rviz2 \
    && rm -rf /var/lib/apt/lists/*
# ROS is built against the system's NumPy: 1 on Humble and Jazzy, and 2 on Lyrical.
RUN python3 -m venv --system-site-packages .venv && touch .venv/COLCON_IGNORE \
    && python -c 'import numpy; print(f"numpy=={numpy.__version__[0]}.*")' > constraints.txt \
    && pip install -c constraints.txt -r src/planet_tracker_ros/requirements.txt onnxruntime \
        "setuptools<80"

COPY . src/planet_tracker_ros
RUN . "/opt/ros/$ROS_DISTRO/setup.bash" && python -m colcon build
ENTRYPOINT ["/bin/bash", "-c", ". /ws/install/setup.bash && exec \"$@\"", "--"]
CMD ["ros2", "launch", "planet_tracker_ros", "tracker.launch.py"]

FROM workspace AS test
RUN apt-get update && rosdep install --from-paths src --ignore-src -y -t test \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /ws/src/planet_tracker_ros
# tf_transformations uses transforms3d, and Ubuntu 22.04's does not import under NumPy 1.26.
RUN pip install -c /ws/constraints.txt -r .setup/tools.txt -r .setup/optional.txt \
    "transforms3d>=0.4.1" && pip install --no-deps trackeval
CMD [".github/test_with_ros.sh"]

# The last stage is the default.
FROM workspace
