include(${PROJECT_SOURCE_DIR}/cmake/ApiLibrary.cmake)

# Complex products need not rescue infinities, which would make each a call.
add_compile_options(-fcx-fortran-rules)

# heddle_library(NAME OUTPUT cublas SOVERSION 13 NOT_SUPPORTED 15 DEPENDS ...) makes the target
# heddle_NAME of the current folder. A symbol that it does not define gives the status NOT_SUPPORTED.
# `OLDER 12` also makes the library that CUDA 12 has under that number, with the calls in REMOVED.
function(heddle_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT;SOVERSION;NOT_SUPPORTED;OLDER" "DEPENDS;REMOVED")
  heddle_api_library(${name} OUTPUT ${arg_OUTPUT} SOVERSION ${arg_SOVERSION} VERSIONED
    DEPENDS heddle_library_common ${arg_DEPENDS})
  target_link_libraries(heddle_${name} PUBLIC heddle_toolkit_headers)
  set(exports ${PROJECT_SOURCE_DIR}/src/libraries/exports.cpp)
  target_sources(heddle_${name} PRIVATE ${exports})
  set_source_files_properties(${exports} PROPERTIES COMPILE_DEFINITIONS
    "HEDDLE_SYMBOLS=\"${name}/symbols.inc\";HEDDLE_NOT_SUPPORTED=${arg_NOT_SUPPORTED}")
  set_target_properties(heddle_${name} PROPERTIES INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  if(NOT arg_OLDER)
    return()
  endif()

  set(older lib${arg_OUTPUT}.so.${arg_OLDER})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/older.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "@older@ { global: [a-z]*; local: *; };\n" @ONLY)
  list(TRANSFORM arg_REMOVED REPLACE ".+" "REMOVED(\\0)")
  list(JOIN arg_REMOVED "\n" rows)
  file(CONFIGURE OUTPUT include/${name}/removed.inc CONTENT "@rows@\n" @ONLY)
  set(target heddle_${name}_older)
  add_library(${target} MODULE ${PROJECT_SOURCE_DIR}/src/libraries/older.cpp)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${older} PREFIX "" SUFFIX ""
    LINK_DEPENDS ${script} INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  target_compile_definitions(${target} PRIVATE HEDDLE_NOT_SUPPORTED=${arg_NOT_SUPPORTED}
    HEDDLE_SYMBOLS="${name}/symbols.inc" HEDDLE_REMOVED="${name}/removed.inc"
    HEDDLE_NEWER="lib${arg_OUTPUT}.so.${arg_SOVERSION}")
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
  target_link_libraries(${target} PRIVATE heddle_base ${CMAKE_DL_LIBS}
    -Wl,--push-state,--no-as-needed heddle_${name} -Wl,--pop-state)
  target_link_options(${target} PRIVATE LINKER:-soname,${older},--version-script=${script},-z,defs)
endfunction()

# The toolkit's headers declare these libraries, and its compiler may come without them.
if(NOT HEDDLE_CUDA_ROOT)
  message(STATUS "Found no CUDA 13 toolkit, so Heddle's cuBLAS, cuFFT, cuRAND, cuSPARSE and cuSOLVER "
    "are left out. docs/building.md says how to add them.")
  return()
endif()
foreach(header cublas_v2.h cufft.h curand.h cusparse.h cusolverDn.h)
  if(NOT EXISTS ${HEDDLE_CUDA_ROOT}/include/${header})
    message(WARNING "The CUDA toolkit has no ${header}, so Heddle's cuBLAS, cuFFT, cuRAND, cuSPARSE "
      "and cuSOLVER are left out. docs/building.md says how to add them.")
    return()
  endif()
endforeach()

# A caller in C may pass any number as an enum, and the libraries must look at it to refuse it.
if(HEDDLE_SANITIZERS MATCHES undefined)
  target_compile_options(heddle_toolkit_headers INTERFACE -fno-sanitize=enum)
endif()

foreach(folder openblas common products cublaslt cublas nvblas cufft curand cusparse cusolver)
  add_subdirectory(${folder})
endforeach()
