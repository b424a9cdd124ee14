# heddle_layer(NAME DEPENDENCY...) makes the static library heddle_NAME of the current folder.
function(heddle_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(heddle_${name} STATIC ${sources})
  target_include_directories(heddle_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(heddle_${name} PUBLIC ${ARGN})
endfunction()

# heddle_unit_tests(NAME DEPENDENCY...) makes the GoogleTest program NAME_tests of the current
# folder.
function(heddle_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${name}_tests PRIVATE -O0)
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  add_test(NAME unit.${name} COMMAND ${name}_tests --gtest_brief=1)
  set_tests_properties(unit.${name} PROPERTIES
    ENVIRONMENT HEDDLE_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache)
endfunction()

# heddle_python_tests(NAME FILE) makes the ctest test NAME of a pytest module.
function(heddle_python_tests name file)
  find_program(HEDDLE_PYTEST NAMES pytest pytest-3 REQUIRED)
  add_test(NAME ${name} COMMAND ${HEDDLE_PYTEST} -q -p no:cacheprovider ${file})
  set(environment
    HEDDLE_TEST_PROGRAM=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/heddle
    HEDDLE_TEST_NVCC=${HEDDLE_NVCC}
    HEDDLE_TEST_SKIPPED=${PROJECT_BINARY_DIR}/tests/skipped
    PYTHONDONTWRITEBYTECODE=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

# Keeps copies in `target` of the files under `source` that match the patterns.
function(heddle_copy_files source target)
  list(TRANSFORM ARGN PREPEND ${source}/ OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files RELATIVE ${source} CONFIGURE_DEPENDS ${patterns})
  foreach(file ${files})
    configure_file(${source}/${file} ${target}/${file} COPYONLY)
  endforeach()
endfunction()
