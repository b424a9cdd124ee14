file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_replay STATIC ${sources})
target_link_libraries(heddle_replay PUBLIC heddle_ptx heddle_report)

file(GLOB sources CONFIGURE_DEPENDS runner/*.cpp)
add_executable(heddle-replay ${sources})
target_link_libraries(heddle-replay PRIVATE heddle_replay heddle_check)
set_target_properties(heddle-replay PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
