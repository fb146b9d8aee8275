# A user's project, built against the installed package, or with DEEPGUIDED_GIT against a repository.
cmake_minimum_required(VERSION 4.4)
project(UsesDeepGuided CXX)

if(DEEPGUIDED_GIT)
    include(FetchContent)
    FetchContent_Declare(deepguided GIT_REPOSITORY ${DEEPGUIDED_GIT} GIT_TAG main)
    FetchContent_MakeAvailable(deepguided)
    find_package(OpenCV REQUIRED)
else()
    find_package(OpenCVDeepGuided REQUIRED)
endif()
add_executable(enhance ../../samples/enhance.cpp)
target_link_libraries(enhance PRIVATE opencv_deepguided opencv_imgcodecs)
