# Puts the package in lib/heddle/python, with the metadata through which pytest finds its plug-in.
set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/python)

file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS heddle/*.py heddle/py.typed)
foreach(file ${files})
  add_custom_command(OUTPUT ${folder}/${file} DEPENDS ${file} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${folder}/${file})
endforeach()
list(TRANSFORM files PREPEND ${folder}/)
add_custom_target(heddle_python DEPENDS ${files})
add_dependencies(heddle heddle_python)

file(CONFIGURE OUTPUT ${folder}/heddle_gpu.dist-info/METADATA
  CONTENT "Metadata-Version: 2.1\nName: heddle-gpu\nVersion: ${PROJECT_VERSION}\n")
file(CONFIGURE OUTPUT ${folder}/heddle_gpu.dist-info/entry_points.txt
  CONTENT "[pytest11]\nheddle = heddle.pytest_plugin\n")
