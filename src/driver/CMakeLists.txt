include(${PROJECT_SOURCE_DIR}/cmake/ApiLibrary.cmake)

heddle_api_library(driver OUTPUT cuda SOVERSION 1
  DEPENDS heddle_check heddle_profile heddle_machine heddle_ptx heddle_models heddle_report
    heddle_clients ${CMAKE_DL_LIBS})
