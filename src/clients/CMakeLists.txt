heddle_layer(clients heddle_ptx ${CMAKE_DL_LIBS})

heddle_copy_files(${CMAKE_CURRENT_SOURCE_DIR}/python ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/startup *.py)
