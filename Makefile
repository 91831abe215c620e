SHELL := bash
ACTIVATE := . .venv/bin/activate && . install/setup.bash &&
SOURCES := $(shell find planet_tracker_ros config launch models -type f -not -name '*.pyc')

export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST

.PHONY: demo test lint setup
demo: setup
	@$(ACTIVATE) python examples/demo.py $${INPUT:+"$$INPUT"} $(ARGS)

test: setup
	@$(ACTIVATE) python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: setup
	@$(ACTIVATE) ruff check . && ruff format --check . && mypy

setup: install/.package

.venv/.installed: requirements.txt .setup/tools.txt .setup/ros-wheels.txt
	@.setup/install.sh && touch $@

install/.messages: .venv/.installed $(wildcard planet_tracker_msgs/*/*) planet_tracker_ros/messages/definitions.py
	@.setup/build.sh messages && touch $@

install/.package: install/.messages setup.py package.xml $(SOURCES)
	@.setup/build.sh package && touch $@
