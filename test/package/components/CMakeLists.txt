# A project that wants only OpenCV's core module. FIND_OPENCV says whether it looks before or after finding deepguided.
cmake_minimum_required(VERSION 4.4)
project(UsesOpenCVCore CXX)

if(FIND_OPENCV STREQUAL before)
    find_package(OpenCV REQUIRED COMPONENTS core)
endif()
find_package(OpenCVDeepGuided REQUIRED)
if(FIND_OPENCV STREQUAL after)
    find_package(OpenCV REQUIRED COMPONENTS core)
endif()
if(NOT OpenCV_LIBS STREQUAL opencv_core OR NOT OpenCV_LIBRARIES STREQUAL opencv_core)
    message(FATAL_ERROR "OpenCV_LIBS is ${OpenCV_LIBS} and OpenCV_LIBRARIES is ${OpenCV_LIBRARIES}; expected opencv_core.")
endif()
