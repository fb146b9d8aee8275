# OpenCV's test framework is not installed with OpenCV, so it is built here from the matching source.
set(ts ${DEEPGUIDED_OPENCV_SOURCE}/modules/ts)
set(ts_generated ${PROJECT_BINARY_DIR}/ts)
foreach(header opencv_tests_config.hpp cv_cpu_config.h)
    file(CONFIGURE OUTPUT ${ts_generated}/${header} CONTENT "")
endforeach()
find_path(DEEPGUIDED_CVCONFIG_DIR cvconfig.h REQUIRED HINTS ${OpenCV_INCLUDE_DIRS}
          PATH_SUFFIXES opencv2 opencv${OpenCV_VERSION_MAJOR}/opencv2)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)

file(GLOB ts_sources ${ts}/src/*.cpp)
add_library(opencv_ts STATIC ${ts_sources})
target_include_directories(opencv_ts SYSTEM PUBLIC ${ts}/include ${ts_generated} ${DEEPGUIDED_CVCONFIG_DIR})
target_compile_definitions(opencv_ts PUBLIC __OPENCV_BUILD=1)
# The private headers come from the source, but only after the installed ones.
target_compile_options(opencv_ts PUBLIC -idirafter${DEEPGUIDED_OPENCV_SOURCE}/modules/core/include PRIVATE -w -O0)
target_link_libraries(opencv_ts PUBLIC opencv_core opencv_imgproc opencv_imgcodecs opencv_videoio opencv_highgui
                                       Eigen3::Eigen Threads::Threads)
