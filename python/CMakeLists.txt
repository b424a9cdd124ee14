# Puts the package in lib/heddle/python, with the metadata through which pytest finds its plug-in.
set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/python)

heddle_copy_files(${CMAKE_CURRENT_SOURCE_DIR} ${folder} heddle/*.py heddle/py.typed)

file(CONFIGURE OUTPUT ${folder}/heddle_gpu.dist-info/METADATA
  CONTENT "Metadata-Version: 2.1\nName: heddle-gpu\nVersion: ${PROJECT_VERSION}\n")
file(CONFIGURE OUTPUT ${folder}/heddle_gpu.dist-info/entry_points.txt
  CONTENT "[pytest11]\nheddle = heddle.pytest_plugin\n")
