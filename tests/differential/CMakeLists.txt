heddle_python_tests(differential ${CMAKE_CURRENT_SOURCE_DIR}/test_differential.py)

# A sanitizer's runtime must be in Python from its start, and finds the C++ library only then.
if(HEDDLE_SANITIZERS MATCHES address)
  set(runtime libasan.so)
elseif(HEDDLE_SANITIZERS MATCHES thread)
  set(runtime libtsan.so)
else()
  return()
endif()
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${runtime}
  OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set_property(TEST differential APPEND PROPERTY
  ENVIRONMENT HEDDLE_TEST_PRELOAD=${path}:libstdc++.so.6)
