# The exact operators that make training targets. The parent project has found OpenCV and chosen the C++ standard.
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(CLI11 REQUIRED)

add_library(deepguided_operators STATIC
    airlight.cpp approximate_cholesky.cpp dehaze.cpp detail.cpp l0_smooth.cpp palette.cpp style.cpp
    weighted_least_squares.cpp)
target_include_directories(deepguided_operators PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(deepguided_operators PUBLIC opencv_core PRIVATE opencv_imgproc Eigen3::Eigen)

# Started once per picture, so it links no more of OpenCV than it uses.
add_executable(deepguided_operator main.cpp)
target_link_libraries(deepguided_operator PRIVATE deepguided_operators opencv_imgcodecs CLI11::CLI11)
