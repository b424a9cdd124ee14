heddle_layer(toolchain heddle_base heddle_ptx heddle_models)

configure_file(cmake/toolchain.cmake ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cmake/toolchain.cmake COPYONLY)
