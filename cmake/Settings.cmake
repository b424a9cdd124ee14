# Compiler settings and output folders for every target.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Our libraries live inside other people's processes, so they export their API and nothing else.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The build tree has the layout of an installation: bin/heddle finds ../lib/heddle.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/heddle)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

# Contraction would change the bits that the interpreter computes.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers)
# A warning that is new since GCC 12, which CI uses, should not stop a user's `pip install`.
if(NOT SKBUILD OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Werror)
endif()

set(HEDDLE_SANITIZERS "" CACHE STRING "What to give -fsanitize=, such as address,undefined")
if(HEDDLE_SANITIZERS)
  # GCC's warnings go astray in instrumented code.
  add_compile_options(-fsanitize=${HEDDLE_SANITIZERS} -fno-sanitize-recover=all -O1 -g1 -w)
  add_link_options(-fsanitize=${HEDDLE_SANITIZERS})
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
  # pip builds in a fresh clone and with no preset, yet can share the objects of other builds.
  if(SKBUILD)
    list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR})
  endif()
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
