heddle_layer(clients heddle_ptx ${CMAKE_DL_LIBS})

set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/startup)
file(GLOB_RECURSE hooks RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python CONFIGURE_DEPENDS python/*.py)
foreach(file ${hooks})
  configure_file(python/${file} ${folder}/${file} COPYONLY)
endforeach()
