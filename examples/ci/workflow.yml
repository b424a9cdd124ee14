# Copy this to .github/workflows/ in a CMake project that has Heddle as a submodule in
# third_party/heddle. It needs no GPU and no CUDA toolkit.
name: CUDA tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - name: Install a CUDA compiler
        run: sudo apt-get update && sudo apt-get install -y clang-19
      - name: Install Heddle
        uses: ./third_party/heddle
      - name: Build
        run: |
          home=$(dirname "$(dirname "$(command -v heddle)")")
          cmake -S . -B build --toolchain "$home/lib/heddle/cmake/toolchain.cmake" \
            -DCMAKE_CUDA_FLAGS='-g -lineinfo'
          cmake --build build --parallel
      - name: Test
        uses: ./third_party/heddle
        with:
          command: ctest --test-dir build --output-on-failure
          flags: --device a100
