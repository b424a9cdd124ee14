# Builds each workload's versions into bench/ of the build folder, as WORKLOAD-VERSION. The target
# `bench` makes them all; the tests need only the OpenMP ones, for their checksums.
find_package(OpenCL QUIET)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(bench)

# Heddle's peers get the compiler's best, not the settings that Heddle is built with.
function(bench_peer name source)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE
    -O3 -march=native -fopenmp -fno-math-errno -ffp-contract=fast)
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(bench ${name})
endfunction()

if(HEDDLE_NVCC)
  set(cuda_compiler ${HEDDLE_NVCC})
else()
  set(cuda_compiler heddle cc --compiler=clang)
endif()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)

function(bench_cuda name source)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${program}
    COMMAND ${cuda_compiler} -std=c++17 -O3 -arch=sm_90 -lineinfo ${source} -o ${program} ${ARGN}
    DEPENDS ${source} ${headers}
    VERBATIM)
  target_sources(bench PRIVATE ${program})
endfunction()

bench_cuda(one_kernel ${CMAKE_CURRENT_SOURCE_DIR}/one_kernel.cu)
bench_cuda(growth ${CMAKE_CURRENT_SOURCE_DIR}/growth.cu)
bench_cuda(shadow ${CMAKE_CURRENT_SOURCE_DIR}/shadow.cu)
bench_cuda(launches ${CMAKE_CURRENT_SOURCE_DIR}/launches.cu)

file(GLOB sources CONFIGURE_DEPENDS */cuda.cu)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME workload)
  bench_cuda(${workload}-cuda ${source})
  bench_peer(${workload}-openmp ${folder}/openmp.cpp -fopenmp)
  if(OpenCL_FOUND)
    bench_peer(${workload}-opencl ${folder}/opencl.cpp OpenCL::OpenCL)
    set_target_properties(${workload}-opencl PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()

# The idioms have no OpenCL form, and each has a peer of its own.
find_library(OPENBLAS openblas)
file(GLOB sources CONFIGURE_DEPENDS idioms/*/cuda.cu)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME idiom)
  bench_cuda(${idiom}-cuda ${source})
  if(NOT idiom STREQUAL wmma_gemm)
    bench_peer(${idiom}-peer ${folder}/peer.cpp -fopenmp)
  elseif(OPENBLAS)
    bench_peer(${idiom}-peer ${folder}/peer.cpp ${OPENBLAS})
  endif()
endforeach()

# The libraries, each against the CPU library that it is built on or would compete with.
find_package(Eigen3 QUIET NO_MODULE)
if(TARGET heddle_cublas AND OPENBLAS AND Eigen3_FOUND)
  function(bench_library name cuda_library)
    set(folder ${CMAKE_CURRENT_SOURCE_DIR}/libraries/${name})
    bench_cuda(library_${name}-cuda ${folder}/cuda.cu -l${cuda_library})
    bench_peer(library_${name}-peer ${folder}/peer.cpp ${ARGN})
    set_target_properties(library_${name}-peer PROPERTIES EXCLUDE_FROM_ALL ON)
  endfunction()
  bench_library(sgemm cublas ${OPENBLAS})
  bench_library(fft cufft Threads::Threads)
  bench_library(spmv cusparse Eigen3::Eigen -fopenmp)
  target_include_directories(library_fft-peer SYSTEM PRIVATE ${HEDDLE_POCKETFFT})
endif()
