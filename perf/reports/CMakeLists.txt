find_package(CLI11 REQUIRED)
add_library(deepguided_report STATIC report.cpp)
target_link_libraries(deepguided_report PUBLIC opencv_deepguided opencv_imgcodecs opencv_imgproc opencv_ximgproc
                                        PRIVATE CLI11::CLI11)
target_compile_options(deepguided_report PUBLIC -O0) # the reports only call libraries, and CLI11 is slow to optimise

add_executable(deepguided_bare_copy bare_copy.cpp)
target_link_libraries(deepguided_bare_copy PRIVATE opencv_imgcodecs)

add_executable(deepguided_bench bench.cpp bench_everything.cpp bench_joint.cpp)
target_link_libraries(deepguided_bench PRIVATE deepguided_report deepguided_operators opencv_dnn)
target_compile_definitions(deepguided_bench PRIVATE DEEPGUIDED_DEMO_PHOTO="${PROJECT_SOURCE_DIR}/samples/data/mountains.jpg")
add_dependencies(deepguided_bench deepguided deepguided_bare_copy)

add_executable(deepguided_quality quality.cpp quality_depth.cpp quality_operators.cpp quality_photos.cpp quality_refine.cpp)
target_link_libraries(deepguided_quality PRIVATE deepguided_report opencv_photo)

add_executable(deepguided_gpu_bench gpu_bench.cpp gpu_bench_kernels.cpp ../../test/call_cases.cpp
                                    ../../test/model_builder.cpp)
target_link_libraries(deepguided_gpu_bench PRIVATE opencv_deepguided deepguided_insides opencv_imgproc)
