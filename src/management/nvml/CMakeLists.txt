include(${PROJECT_SOURCE_DIR}/cmake/ApiLibrary.cmake)

heddle_api_library(nvml OUTPUT nvidia-ml SOVERSION 1 DEPENDS heddle_management)
