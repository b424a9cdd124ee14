cmake_minimum_required(VERSION 3.25)
project(Heddle VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Settings.cmake)
include(cmake/Layers.cmake)
include(cmake/Cuda.cmake)
include(cmake/DeviceCode.cmake)

add_subdirectory(src)
add_subdirectory(python)
add_subdirectory(packaging)

option(BUILD_TESTING "Build the tests and the benchmark" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tools)
  add_subdirectory(tests)
endif()
