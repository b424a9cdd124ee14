# What `cmake --install` puts under a prefix. The archive, the .deb and the wheel all come from it.
#
# Heddle's cuda.h and libcuda.so must never stand before a toolkit's, so they stay out of include/
# and lib/: libexec/heddle has the layout of the build folder, and bin/ leads there.
include(CMakePackageConfigHelpers)
find_program(HEDDLE_PYTHON python3 REQUIRED)

set(config ${PROJECT_BINARY_DIR}/share/cmake/Heddle)
configure_file(HeddleConfig.cmake ${config}/HeddleConfig.cmake COPYONLY)
write_basic_package_version_file(${config}/HeddleConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

# pip unpacks a wheel's data at the top of the environment.
set(prefix "")
if(SKBUILD)
  set(prefix ${SKBUILD_DATA_DIR}/)
endif()
set(home ${prefix}libexec/heddle)

install(PROGRAMS $<TARGET_FILE:heddle> DESTINATION ${home}/bin)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} DESTINATION ${home}/lib
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION ${home})
install(DIRECTORY ${config} DESTINATION ${prefix}share/cmake)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
  DESTINATION ${prefix}share/doc/heddle PATTERN __pycache__ EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md
  ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md
  DESTINATION ${prefix}share/doc/heddle)

# A wheel can hold no symbolic links.
if(SKBUILD)
  foreach(name heddle heddle-cc)
    install(PROGRAMS $<TARGET_FILE:heddle_from_prefix>
      DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${name})
  endforeach()
  install(PROGRAMS $<TARGET_FILE:heddle_from_sibling> DESTINATION ${home}/bin RENAME heddle-cc)
endif()

configure_file(Finish.cmake.in Finish.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/Finish.cmake)
