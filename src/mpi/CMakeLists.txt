# It is loaded into a program that has its own Open MPI, and so needs none to build.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heddle_mpi MODULE ${sources})
target_link_libraries(heddle_mpi PRIVATE heddle_driver heddle_base ${CMAKE_DL_LIBS})
target_link_options(heddle_mpi PRIVATE LINKER:-z,defs,--exclude-libs,ALL)
