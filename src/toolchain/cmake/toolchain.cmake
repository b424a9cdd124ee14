# Builds a project's CUDA with `heddle cc`, into programs that run on Heddle by themselves:
#
#     cmake -S . -B build --toolchain HEDDLE/lib/heddle/cmake/toolchain.cmake
#
# -DHEDDLE_COMPILER=nvcc or clang chooses the compiler underneath.

get_filename_component(_heddle "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(_heddle_libraries "${_heddle}/lib/heddle")

function(_heddle_ask answer)
  execute_process(COMMAND "${_heddle}/bin/heddle-cc" "--compiler=${HEDDLE_COMPILER}" ${ARGN}
    OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "`heddle cc ${ARGN}` failed: ${output}")
  endif()
  set(${answer} "${output}" PARENT_SCOPE)
endfunction()

# The choice is kept, since the two compilers' objects differ.
_heddle_ask(_heddle_version --version)
if(_heddle_version MATCHES "with clang")
  set(HEDDLE_COMPILER clang CACHE STRING "The compiler under heddle cc: nvcc or clang")
  set(_heddle_toolkit "${_heddle}")
else()
  set(HEDDLE_COMPILER nvcc CACHE STRING "The compiler under heddle cc: nvcc or clang")
  _heddle_ask(_heddle_steps --dryrun -E -x cu /dev/null)
  string(REGEX MATCH "#\\$ TOP=([^\n]*)" _heddle_toolkit "${_heddle_steps}")
  get_filename_component(_heddle_toolkit "${CMAKE_MATCH_1}" ABSOLUTE)
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES HEDDLE_COMPILER)

# CMake links these two archives by name. Heddle's shared runtime does the work of both, but
# programs that nvcc has linked with its device runtime need that one's symbols.
set(_heddle_archives "${CMAKE_BINARY_DIR}/CMakeFiles/heddle")
file(CONFIGURE OUTPUT "${_heddle_archives}/libcudart_static.a" @ONLY
  CONTENT "INPUT(\"@_heddle_libraries@/libcudart.so\")\n")
if(EXISTS "${_heddle_toolkit}/lib64/libcudadevrt.a")
  file(CONFIGURE OUTPUT "${_heddle_archives}/libcudadevrt.a" @ONLY
    CONTENT "INPUT(\"@_heddle_toolkit@/lib64/libcudadevrt.a\")\n")
else()
  file(CONFIGURE OUTPUT "${_heddle_archives}/libcudadevrt.a" CONTENT "!<arch>\n")
endif()

# Either way it takes nvcc's flags, which is what the identity tells CMake. Having been told, CMake
# does not probe the compiler, and reads where things are from the text below, which is laid out
# like that of `nvcc -v`.
set(CMAKE_CUDA_COMPILER "${_heddle}/bin/heddle-cc")
set(CMAKE_CUDA_COMPILER_ARG1 "--compiler=${HEDDLE_COMPILER}")
set(CMAKE_CUDA_COMPILER_ID_RUN TRUE)
set(CMAKE_CUDA_COMPILER_ID NVIDIA)
string(REGEX MATCH ", V([0-9.]+)" _heddle_version "${_heddle_version}")
set(CMAKE_CUDA_COMPILER_VERSION "${CMAKE_MATCH_1}")
set(CMAKE_CUDA_COMPILER_TOOLKIT_VERSION "${CMAKE_MATCH_1}")
set(CMAKE_CUDA_COMPILER_TOOLKIT_ROOT "${_heddle_toolkit}")
set(CMAKE_CUDA_COMPILER_LIBRARY_ROOT "${_heddle_toolkit}")
set(CMAKE_CUDA_STANDARD_COMPUTED_DEFAULT 17)
set(CMAKE_CUDA_EXTENSIONS_COMPUTED_DEFAULT ON)
set(_heddle_folders "\"-L${_heddle_libraries}\" \"-L${_heddle_archives}\"")
set(CMAKE_CUDA_COMPILER_PRODUCED_OUTPUT "#$ PATH=$ENV{PATH}
#$ INCLUDES=\"-I${_heddle_toolkit}/include\"
#$ LIBRARIES=${_heddle_folders}
#$ cicc -arch compute_75
#$ g++ ${_heddle_folders} -lcudart
")

# For find_package(CUDAToolkit), whose targets then are Heddle's libraries.
list(REMOVE_ITEM CMAKE_LIBRARY_PATH "${_heddle_libraries}" "${_heddle_archives}")
list(PREPEND CMAKE_LIBRARY_PATH "${_heddle_libraries}" "${_heddle_archives}")

# Unlike a RUNPATH, an RPATH wins over a toolkit in LD_LIBRARY_PATH.
foreach(_heddle_kind EXE SHARED MODULE)
  set(CMAKE_${_heddle_kind}_LINKER_FLAGS_INIT
    "${_heddle_folders} -Wl,--disable-new-dtags \"-Wl,-rpath,${_heddle_libraries}\"")
endforeach()
