# Only this file of SciPy is used: Joe and Kuo's numbers for Sobol's sequence.
find_file(HEDDLE_SOBOL_NUMBERS _sobol_direction_numbers.npz
  PATHS /usr/lib/python3/dist-packages/scipy/stats REQUIRED)
find_program(HEDDLE_PYTHON python3 REQUIRED)

heddle_library(curand OUTPUT curand SOVERSION 10 NOT_SUPPORTED 204)

set(script ${CMAKE_CURRENT_SOURCE_DIR}/sobol_numbers.py)
set(numbers ${CMAKE_CURRENT_BINARY_DIR}/include/curand/sobol_numbers.inc)
add_custom_command(OUTPUT ${numbers}
  COMMAND ${HEDDLE_PYTHON} ${script} ${HEDDLE_SOBOL_NUMBERS} ${numbers}
  DEPENDS ${script} ${HEDDLE_SOBOL_NUMBERS} VERBATIM)
target_sources(heddle_curand PRIVATE ${numbers})

# ThreadSanitizer would crash as the dynamic linker chooses a clone, and make the jumps take minutes.
if(HEDDLE_SANITIZERS STREQUAL thread)
  set_source_files_properties(mt19937.cpp PROPERTIES COMPILE_OPTIONS "-fno-sanitize=thread;-O2")
endif()
