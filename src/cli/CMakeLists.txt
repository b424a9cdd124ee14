find_package(CLI11 REQUIRED)
# Only the header: libdw itself is loaded when a report needs it.
find_path(LIBDW_HEADERS elfutils/libdwfl.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(heddle ${sources})
target_compile_definitions(heddle PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
target_include_directories(heddle SYSTEM PRIVATE ${LIBDW_HEADERS})
target_link_libraries(heddle PRIVATE
  heddle_toolchain heddle_loader_files heddle_profile heddle_report heddle_models heddle_cuda_headers
  heddle_calibrate heddle_clients heddle_replay CLI11::CLI11 ${CMAKE_DL_LIBS})
add_dependencies(heddle heddle_loader heddle_gpu_loader heddle_gpu heddle-replay heddle_nvml
  nvidia-smi heddle_mpi)

# What `heddle cc` needs beside it.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK heddle ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/heddle-cc SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

add_subdirectory(forwarder)
