add_library(heddle_management STATIC gpu.cpp)
target_link_libraries(heddle_management PUBLIC heddle_models heddle_cuda_headers ${CMAKE_DL_LIBS})

add_subdirectory(nvml)

# `heddle run` puts this folder first in PATH.
file(GLOB sources CONFIGURE_DEPENDS smi/*.cpp)
add_executable(nvidia-smi ${sources})
target_link_libraries(nvidia-smi PRIVATE heddle_management)
set_target_properties(nvidia-smi PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bin)
