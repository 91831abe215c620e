SHELL := bash
ACTIVATE := . .venv/bin/activate && . install/setup.bash &&
SOURCES := $(shell find planet_tracker_ros config launch models -type f -not -name '*.pyc')

PYTHON := $(shell .setup/python.sh)
IDENTITY := $(PYTHON) $(ROS_DISTRO)

unexport MAKEFLAGS # colcon runs a make of its own
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST

.PHONY: demo test lint setup
demo: setup
	@$(ACTIVATE) python examples/demo.py $${INPUT:+"$$INPUT"} $(ARGS)

test: setup
	@$(ACTIVATE) python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/.installed
	@. .venv/bin/activate && ruff check . && ruff format --check . && mypy

setup: install/.package

ifneq ($(IDENTITY),$(shell cat .venv/.identity 2>/dev/null))
.PHONY: .venv/.installed
endif
.venv/.installed: requirements.txt $(wildcard .setup/*.txt)
	@test -n "$(PYTHON)" && .setup/install.sh "$(PYTHON)" "$(IDENTITY)" && touch $@

install/.messages: .venv/.installed $(wildcard planet_tracker_msgs/*/*) planet_tracker_ros/messages/definitions.py
	@.setup/build.sh messages && touch $@

install/.package: install/.messages setup.py package.xml $(SOURCES)
	@.setup/build.sh package && touch $@
