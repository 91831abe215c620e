# NOT YET RUN: it has only passed actionlint.
name: ROS

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, lyrical]
    steps:
      - uses: actions/checkout@v7
      - name: Make room for PyTorch
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - run: docker build --target test --build-arg ROS_DISTRO=${{ matrix.distro }} -t tests .
      - run: docker run --rm --init --shm-size 1g tests
