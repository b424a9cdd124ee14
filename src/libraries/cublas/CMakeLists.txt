heddle_library(cublas OUTPUT cublas SOVERSION 13 OLDER 12 NOT_SUPPORTED 15
  DEPENDS heddle_library_products)
