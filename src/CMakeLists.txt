# Lowest first: a layer includes only those before it (tests/layering holds that).
foreach(layer base ptx models clients ir isa machine jit report check profile replay gpu driver runtime
    management mpi loader libraries toolchain calibrate cli)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt)
    add_subdirectory(${layer})
  endif()
endforeach()
