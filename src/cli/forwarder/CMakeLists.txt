# Makes a program that runs `path`, which is relative to the folder where it is installed.
function(heddle_forwarder name path)
  add_executable(${name} main.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${name} PRIVATE HEDDLE_LINK_TARGET="${path}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

heddle_forwarder(heddle_from_prefix ../libexec/heddle/bin/heddle)
heddle_forwarder(heddle_from_sibling heddle)
