# find_package(Heddle) gives these, which docs/ci.md describes:
#
#   Heddle::heddle          the program
#   Heddle_TOOLCHAIN_FILE   builds a project's CUDA with `heddle cc`
#   heddle_add_test(NAME name COMMAND program [argument...] [TOOLS run|check|profile...]
#     [OPTIONS flag...] [CHECK_OPTIONS flag...] [PROFILE_OPTIONS flag...] [SARIF_DIRECTORY folder]
#     [WORKING_DIRECTORY folder] [PROPERTIES property value...])

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(Heddle_FOUND FALSE)
  set(Heddle_NOT_FOUND_MESSAGE "Heddle's package needs CMake 3.20 or newer.")
  return()
endif()
cmake_policy(VERSION 3.20...3.25)

# The archive and the build folder have no libexec.
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}/../../.." _heddle_home)
if(EXISTS "${_heddle_home}/libexec/heddle/bin/heddle")
  string(APPEND _heddle_home /libexec/heddle)
endif()
if(NOT EXISTS "${_heddle_home}/bin/heddle")
  set(Heddle_FOUND FALSE)
  set(Heddle_NOT_FOUND_MESSAGE "${_heddle_home}/bin/heddle is missing; install Heddle again.")
  return()
endif()

set(Heddle_TOOLCHAIN_FILE "${_heddle_home}/lib/heddle/cmake/toolchain.cmake")
if(NOT TARGET Heddle::heddle)
  add_executable(Heddle::heddle IMPORTED)
  set_target_properties(Heddle::heddle PROPERTIES IMPORTED_LOCATION "${_heddle_home}/bin/heddle")
endif()
unset(_heddle_home)

# Sets `result` to a target's file if `word` names a target, now or later, as add_test would.
# A source file is looked for where add_executable would look.
function(_heddle_program result word)
  if(word MATCHES "\\.[cC][uU]$" AND EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${word}")
    set(word "${CMAKE_CURRENT_SOURCE_DIR}/${word}")
  elseif(word MATCHES "^[A-Za-z0-9_.+:-]+$")
    set(exists "$<TARGET_EXISTS:${word}>")
    set(word "$<${exists}:$<TARGET_FILE:${word}>>$<$<NOT:${exists}>:${word}>")
  endif()
  set(${result} "${word}" PARENT_SCOPE)
endfunction()

function(heddle_add_test)
  set(single NAME SARIF_DIRECTORY WORKING_DIRECTORY)
  set(several COMMAND OPTIONS CHECK_OPTIONS PROFILE_OPTIONS PROPERTIES)
  set(keywords ${single} ${several} TOOLS)
  foreach(keyword IN LISTS keywords ITEMS RUN_OPTIONS)
    set(arg_${keyword} "")
  endforeach()

  # A list would mangle a word that is empty or has a semicolon or a bracket. So each of `several`
  # collects code that refers to its words, to be evaluated below.
  set(keyword "")
  set(index 0)
  while(index LESS ARGC)
    set(word "${ARGV${index}}")
    if(word IN_LIST keywords)
      set(keyword ${word})
    elseif(keyword STREQUAL "COMMAND" AND arg_COMMAND STREQUAL "")
      _heddle_program(program "${word}")
      set(arg_COMMAND [["${program}"]])
    elseif(keyword IN_LIST several)
      string(APPEND arg_${keyword} " \"\${ARGV${index}}\"")
    elseif(keyword IN_LIST single AND arg_${keyword} STREQUAL "")
      set(arg_${keyword} "${word}")
    elseif(keyword STREQUAL "TOOLS" AND word MATCHES "^(run|check|profile)$")
      list(APPEND arg_TOOLS ${word})
    elseif(keyword STREQUAL "TOOLS")
      message(FATAL_ERROR "heddle_add_test: TOOLS takes run, check and profile, not '${word}'.")
    else()
      message(FATAL_ERROR "heddle_add_test: unexpected argument '${word}'.")
    endif()
    math(EXPR index "${index} + 1")
  endwhile()
  if(arg_NAME STREQUAL "" OR arg_COMMAND STREQUAL "")
    message(FATAL_ERROR "heddle_add_test needs a NAME and a COMMAND.")
  endif()
  if(arg_TOOLS STREQUAL "")
    set(arg_TOOLS run check)
  endif()
  if(arg_WORKING_DIRECTORY STREQUAL "")
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()

  if(NOT arg_SARIF_DIRECTORY STREQUAL "")
    cmake_path(ABSOLUTE_PATH arg_SARIF_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    set(sarif "${arg_SARIF_DIRECTORY}/${arg_NAME}.sarif")
    cmake_path(GET sarif PARENT_PATH folder) # The name may have slashes.
    file(MAKE_DIRECTORY "${folder}")
    string(APPEND arg_CHECK_OPTIONS [[ --sarif "${sarif}"]])
  endif()

  foreach(tool IN LISTS arg_TOOLS)
    string(TOUPPER ${tool} upper)
    set(test "${arg_NAME}.${tool}")
    cmake_language(EVAL CODE "
      add_test(NAME \"\${test}\" WORKING_DIRECTORY \"\${arg_WORKING_DIRECTORY}\"
        COMMAND Heddle::heddle ${tool} ${arg_OPTIONS} ${arg_${upper}_OPTIONS} -- ${arg_COMMAND})")
    if(NOT arg_PROPERTIES STREQUAL "")
      cmake_language(EVAL CODE "set_tests_properties(\"\${test}\" PROPERTIES ${arg_PROPERTIES})")
    endif()
    set_property(TEST "${test}" APPEND PROPERTY LABELS heddle heddle-${tool})
  endforeach()
endfunction()
