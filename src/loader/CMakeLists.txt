# The audit libraries start in every process of a run, so they link against nothing at all.
add_library(heddle_freestanding INTERFACE)
target_include_directories(heddle_freestanding INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(heddle_freestanding INTERFACE
  -O2 -fno-builtin -fno-exceptions -fno-rtti -fno-stack-protector -fno-sanitize=all
  -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)

# The parts that work in an ordinary program too.
add_library(heddle_loader_files STATIC elf_file.cpp installation.cpp runtime_symbols.cpp system.cpp)
target_include_directories(heddle_loader_files PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(heddle_loader_files PRIVATE heddle_freestanding)

function(heddle_audit_library name)
  add_library(${name} MODULE ${ARGN}
    audit.cpp builtins.cpp loaded_object.cpp process.cpp static_tls.cpp symbol_changes.cpp)
  target_link_libraries(${name} PRIVATE heddle_loader_files heddle_freestanding)
  target_link_options(${name} PRIVATE -nostdlib -fno-sanitize=all
    LINKER:-z,defs LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endfunction()

heddle_audit_library(heddle_loader
  builtin_runtime.cpp compilers.cpp forwarding.cpp gcc_offload.cpp mpi_library.cpp native_target.cpp
  opencl.cpp virtual_audit.cpp)
heddle_audit_library(heddle_gpu_loader compilers.cpp gpu_audit.cpp)
