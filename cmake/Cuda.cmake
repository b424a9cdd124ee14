# CUDA's headers, and the CUDA 13 toolkit if there is one. Heddle builds on its own headers, in
# include/. The toolkit's declare cuBLAS and its kin, and its nvcc compiles test programs; nothing of
# it is linked.
#
#   heddle_cuda_headers      an interface target with the driver's and the runtime's headers
#   heddle_toolkit_headers   gives a target the toolkit's instead; exists only with a toolkit
#   HEDDLE_NVCC              the compiler, or empty; set it to choose a toolkit
#   HEDDLE_CUDA_ROOT         the toolkit's folder, or empty
include_guard(GLOBAL)

execute_process(
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/find-cuda ${HEDDLE_NVCC}
  OUTPUT_VARIABLE HEDDLE_CUDA_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE)
if(HEDDLE_CUDA_ROOT)
  set(HEDDLE_NVCC ${HEDDLE_CUDA_ROOT}/bin/nvcc)
  add_library(heddle_toolkit_headers INTERFACE)
  set_target_properties(heddle_toolkit_headers PROPERTIES
    INTERFACE_HEDDLE_USES_TOOLKIT ON COMPATIBLE_INTERFACE_BOOL HEDDLE_USES_TOOLKIT)
  target_link_libraries(heddle_toolkit_headers INTERFACE heddle_cuda_headers)
elseif(HEDDLE_NVCC)
  message(FATAL_ERROR "HEDDLE_NVCC=${HEDDLE_NVCC} is not the nvcc of a CUDA 13 toolkit.")
endif()

# The two sets have files of the same names, so a target sees only one of them.
set(uses_toolkit $<BOOL:$<TARGET_PROPERTY:HEDDLE_USES_TOOLKIT>>)
add_library(heddle_cuda_headers INTERFACE)
target_include_directories(heddle_cuda_headers SYSTEM INTERFACE
  $<IF:${uses_toolkit},${HEDDLE_CUDA_ROOT},${PROJECT_SOURCE_DIR}>/include)
