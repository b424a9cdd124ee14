# Every build has the readers, for the test that replays their inputs. The preset `fuzz` also makes
# a fuzzer of each.
set(src ${PROJECT_SOURCE_DIR}/src)
set(is_fuzzing OFF)
if(HEDDLE_SANITIZERS MATCHES fuzzer)
  set(is_fuzzing ON)
  add_custom_target(fuzzers DEPENDS fuzz_seeds)
endif()

function(fuzz_library name)
  add_library(${name} STATIC ${ARGN})
  target_include_directories(${name} PUBLIC ${src} ${PROJECT_SOURCE_DIR}/tests)
  if(NOT is_fuzzing)
    target_compile_options(${name} PRIVATE -O0)
  endif()
endfunction()

# fuzz_reader(NAME DEPENDENCY...)
function(fuzz_reader name)
  fuzz_library(fuzz_${name}_reader readers/${name}.cpp)
  target_link_libraries(fuzz_${name}_reader PUBLIC ${ARGN})
  set(readers ${readers} fuzz_${name}_reader PARENT_SCOPE)
  if(is_fuzzing)
    add_executable(fuzz_${name} entry.cpp)
    target_compile_definitions(fuzz_${name} PRIVATE READER=${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_reader)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
  endif()
endfunction()

set(loader heddle_loader_files)
set(profile heddle_profile)
if(is_fuzzing)
  # The loader's own objects are never instrumented, and the profiler's layer needs the machine's.
  set(loader fuzz_loader)
  fuzz_library(fuzz_loader ${src}/loader/elf_file.cpp ${src}/loader/runtime_symbols.cpp)
  set(profile fuzz_timeline)
  file(GLOB_RECURSE timeline CONFIGURE_DEPENDS ${src}/profile/timeline/*.cpp)
  fuzz_library(fuzz_timeline ${timeline} ${src}/profile/read_profile.cpp
    ${src}/profile/log/encoding.cpp ${src}/profile/log/log_file.cpp)
  target_link_libraries(fuzz_timeline PUBLIC heddle_models heddle_report)
  # Instrumented, the interpreter's loops take minutes to compile. Here they only fold constants.
  set_property(SOURCE ${src}/ir/lanes.cpp TARGET_DIRECTORY heddle_ir
    PROPERTY COMPILE_OPTIONS -O0 -fno-sanitize=all)
else()
  # So that the lint sees it.
  fuzz_library(fuzz_entry EXCLUDE_FROM_ALL entry.cpp)
  target_compile_definitions(fuzz_entry PRIVATE READER=ptx)
endif()

fuzz_reader(fatbin heddle_ptx)
fuzz_reader(elf heddle_ptx ${loader})
fuzz_reader(ptx heddle_isa)
fuzz_reader(model heddle_models)
fuzz_reader(suppressions heddle_report)
fuzz_reader(report ${profile})

fuzz_library(fuzz_made_seeds
  seeds/images.cpp seeds/models.cpp seeds/reports.cpp ../unit/ptx/images.cpp)
target_include_directories(fuzz_made_seeds PRIVATE ../unit)
target_link_libraries(fuzz_made_seeds PUBLIC heddle_ptx ${profile})
add_executable(fuzz_seeds EXCLUDE_FROM_ALL write_seeds.cpp)
target_link_libraries(fuzz_seeds PRIVATE fuzz_made_seeds)

add_executable(fuzz_tests replay_test.cpp)
set_target_properties(fuzz_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(fuzz_tests PRIVATE -O0)
target_compile_definitions(fuzz_tests PRIVATE INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
target_link_libraries(fuzz_tests PRIVATE ${readers} fuzz_made_seeds GTest::gtest_main)
add_test(NAME unit.fuzz COMMAND fuzz_tests --gtest_brief=1)
