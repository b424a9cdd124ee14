heddle_layer(library_common
  heddle_toolkit_headers heddle_runtime heddle_driver heddle_base ${CMAKE_DL_LIBS})
add_dependencies(heddle_library_common heddle_openblas)
