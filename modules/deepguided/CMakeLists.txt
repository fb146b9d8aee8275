# Serves both the standalone build and OpenCV's own, through OPENCV_EXTRA_MODULES_PATH.
if(COMMAND ocv_add_module)
    set(the_description "Guided filters, plain and learned")
    ocv_add_module(deepguided opencv_core opencv_imgproc opencv_dnn WRAP python) # OpenCV's first pass ends here
    cmake_policy(VERSION 4.4)
endif()
set(least_gcc 16)
if(CMAKE_CROSSCOMPILING)
    set(least_gcc 15) # packaged cross-compilers are a release behind
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS least_gcc)
    message(FATAL_ERROR "deepguided needs GCC ${least_gcc} or later; ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

cmake_path(SET deepguided_cmake NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../cmake)
include(${deepguided_cmake}/HalideKernels.cmake)
include(${deepguided_cmake}/EmbedModels.cmake)
include(kernels.cmake)

# The manifest parser is header-only. It is included through a link, because its parent directory may be the host's
# /usr/include, which a cross-compiler must not search.
find_path(DEEPGUIDED_JSON_INCLUDE nlohmann/json.hpp NO_CMAKE_FIND_ROOT_PATH)
if(NOT DEEPGUIDED_JSON_INCLUDE)
    message(FATAL_ERROR "nlohmann/json.hpp was not found. Install nlohmann-json3-dev, or set DEEPGUIDED_JSON_INCLUDE.")
endif()
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/json)
file(CREATE_LINK ${DEEPGUIDED_JSON_INCLUDE}/nlohmann ${CMAKE_CURRENT_BINARY_DIR}/json/nlohmann SYMBOLIC)
set(private_include_dirs ${kernel_dir} ${DEEPGUIDED_HALIDE_INCLUDE} ${CMAKE_CURRENT_BINARY_DIR}/json)

file(GLOB models CONFIGURE_DEPENDS models/*.dgm models/*.json)
deepguided_embed_models(${CMAKE_CURRENT_BINARY_DIR}/built_in_models.cpp ${models})
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
set(generated_sources ${CMAKE_CURRENT_BINARY_DIR}/built_in_models.cpp ${kernel_files})
set(hide_halide LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(COMMAND ocv_add_module)
    include(${deepguided_cmake}/InOpenCV.cmake)
    deepguided_add_to_opencv()
else()
    include(${deepguided_cmake}/Library.cmake)
endif()
