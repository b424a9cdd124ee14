add_executable(mistakes mistakes.cpp)
set_target_properties(mistakes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(mistakes PRIVATE -O0)
target_link_libraries(mistakes PRIVATE Threads::Threads)

if(HEDDLE_SANITIZERS)
  heddle_python_tests(sanitizers ${CMAKE_CURRENT_SOURCE_DIR}/test_sanitizers.py)
  set_property(TEST sanitizers APPEND PROPERTY
    ENVIRONMENT HEDDLE_TEST_SANITIZERS=${HEDDLE_SANITIZERS})
endif()
