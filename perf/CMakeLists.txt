file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(opencv_perf_deepguided ${sources})
target_link_libraries(opencv_perf_deepguided PRIVATE opencv_deepguided opencv_ts)
add_test(NAME perf_runs COMMAND opencv_perf_deepguided --perf_force_samples=1 --perf_min_samples=1)
