# The build against an installed OpenCV. `make build` installs what it needs and runs it.
cmake_minimum_required(VERSION 3.22)
project(OpenCVDeepGuided VERSION 0.1.0 LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra)
include(GNUInstallDirs)

find_package(OpenCV 4.6 QUIET)
if(NOT OpenCV_FOUND)
    find_package(OpenCV 5 REQUIRED) # a version request matches only within its major version
endif()

add_subdirectory(modules/deepguided)
include(cmake/Install.cmake)

# A project that takes this one in as a dependency gets only the library.
option(DEEPGUIDED_BUILD_PROGRAMS "The command and the samples" ${PROJECT_IS_TOP_LEVEL})
option(DEEPGUIDED_BUILD_TOOLS "The exact operators, and the speed and quality reports" OFF)
set(DEEPGUIDED_OPENCV_SOURCE "" CACHE PATH "The source of the OpenCV in use, for its ts module. Enables the tests")

if(DEEPGUIDED_BUILD_PROGRAMS)
    add_subdirectory(samples)
endif()
if(DEEPGUIDED_BUILD_TOOLS)
    add_subdirectory(train/operators)
    add_subdirectory(perf/reports)
endif()
if(DEEPGUIDED_OPENCV_SOURCE)
    enable_testing()
    include(cmake/OpenCVTs.cmake)
    add_subdirectory(test)
    add_subdirectory(perf)
endif()
