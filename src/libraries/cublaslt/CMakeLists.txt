heddle_library(cublaslt OUTPUT cublasLt SOVERSION 13 OLDER 12 NOT_SUPPORTED 15
  DEPENDS heddle_library_products)

# So that the epilogue's loops are vectorised.
set_source_files_properties(fused.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
