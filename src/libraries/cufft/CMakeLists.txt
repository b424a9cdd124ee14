find_path(HEDDLE_POCKETFFT pocketfft_hdronly.h PATH_SUFFIXES gemmi/third_party REQUIRED)

heddle_library(cufft OUTPUT cufft SOVERSION 12 OLDER 11 NOT_SUPPORTED 16)
target_include_directories(heddle_cufft SYSTEM PRIVATE ${HEDDLE_POCKETFFT})
# passes.cpp says why.
target_link_options(heddle_cufft PRIVATE LINKER:--wrap=__cxa_atexit,--wrap=aligned_alloc)
