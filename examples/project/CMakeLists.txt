# A project that knows nothing of Heddle. Configure, build and test it as on a machine with a GPU:
#
#     heddle run cmake -S examples/project -B /tmp/project
#     heddle run cmake --build /tmp/project
#     heddle run ctest --test-dir /tmp/project
cmake_minimum_required(VERSION 3.24)
set(CMAKE_CUDA_ARCHITECTURES native)
project(Reverse LANGUAGES CUDA)

add_executable(reverse reverse.cu)
target_compile_options(reverse PRIVATE -lineinfo)

enable_testing()
add_test(NAME whole_blocks COMMAND reverse 1024)
add_test(NAME ragged COMMAND reverse 1000)
