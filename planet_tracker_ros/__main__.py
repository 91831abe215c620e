"""python -m planet_tracker_ros is planet-tracker."""

import sys

from planet_tracker_ros.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
