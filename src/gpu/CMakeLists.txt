file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE hooks CONFIGURE_DEPENDS hooks/*.cpp)
list(REMOVE_ITEM sources ${hooks})

# All but the hooks, which define the driver's own symbols. Unit tests link this.
add_library(heddle_gpu_core STATIC ${sources})
target_link_libraries(heddle_gpu_core PUBLIC
  heddle_clients heddle_replay heddle_check heddle_profile heddle_report heddle_cuda_headers ${CMAKE_DL_LIBS})
heddle_device_code(heddle_gpu_core profile/counting/device/probes.cu)
heddle_device_code(heddle_gpu_core check/device/probes.cu)

# An empty library to link against, which only lends its name: see real_driver_name.h.
file(CONFIGURE OUTPUT nothing.c CONTENT "typedef int Nothing;\n")
add_library(heddle_real_driver SHARED ${CMAKE_CURRENT_BINARY_DIR}/nothing.c)

add_library(heddle_gpu MODULE ${hooks})
target_link_libraries(heddle_gpu PRIVATE heddle_gpu_core
  -Wl,--push-state,--no-as-needed heddle_real_driver -Wl,--pop-state)
# The real driver joins the process after this library, which therefore wins the name that they
# share.
target_link_options(heddle_gpu PRIVATE
  LINKER:-soname,libcuda.so.1 LINKER:-z,nodelete LINKER:-z,defs
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
