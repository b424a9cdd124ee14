# Heddle's own driver, under the name by which the layer knows the real one.
file(CONFIGURE OUTPUT nothing.c CONTENT "typedef int Nothing;\n")
add_library(stand_in_driver SHARED ${CMAKE_CURRENT_BINARY_DIR}/nothing.c)
set_target_properties(stand_in_driver PROPERTIES
  OUTPUT_NAME heddle_real_driver LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(stand_in_driver PRIVATE -Wl,--no-as-needed heddle_driver)

heddle_unit_tests(gpu_modules heddle_gpu_core heddle_driver)
target_sources(gpu_modules_tests PRIVATE ../ptx/images.cpp)
add_dependencies(gpu_modules_tests stand_in_driver)
target_compile_definitions(gpu_modules_tests PRIVATE
  SYMBOL_LIST="${PROJECT_SOURCE_DIR}/src/driver/symbols.txt"
  STAND_IN="$<TARGET_FILE:stand_in_driver>"
  PTXAS="$<$<BOOL:${HEDDLE_CUDA_ROOT}>:${HEDDLE_CUDA_ROOT}/bin/ptxas>")
