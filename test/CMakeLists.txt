# The tests here need only core, imgproc and dnn. Those in files/ also need image and video files, or ximgproc.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(opencv_test_deepguided ${sources})
target_link_libraries(opencv_test_deepguided PRIVATE opencv_deepguided opencv_ts ${CMAKE_DL_LIBS})
target_compile_options(opencv_test_deepguided PRIVATE -O0) # more only costs build time, except for the references
set_source_files_properties(reference.cpp reference_operators.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_test(NAME accuracy COMMAND opencv_test_deepguided --gtest_filter=-OpenCL_*)
if(NOT DEEPGUIDED_OPENCV_SOURCE)
    return() # the lean runner
endif()

file(GLOB file_tests CONFIGURE_DEPENDS files/*.cpp)
target_sources(opencv_test_deepguided PRIVATE ${file_tests})
set_source_files_properties(files/test_command.cpp PROPERTIES COMPILE_DEFINITIONS DEEPGUIDED_COMMAND="$<TARGET_FILE:deepguided>")
set_source_files_properties(files/test_format_v1.cpp PROPERTIES
    COMPILE_DEFINITIONS DEEPGUIDED_FORMAT_V1_DIR="${CMAKE_CURRENT_SOURCE_DIR}/data/format_v1")
target_link_libraries(opencv_test_deepguided PRIVATE opencv_ximgproc)
add_dependencies(opencv_test_deepguided deepguided)

add_executable(deepguided_test_internals internals/test_sum_method.cpp)
target_link_libraries(deepguided_test_internals PRIVATE deepguided_insides opencv_ts)
target_compile_options(deepguided_test_internals PRIVATE -O0)
add_test(NAME internals COMMAND deepguided_test_internals)

if(DEEPGUIDED_CPU_TARGETS MATCHES "^x86") # the kernels again on the lower instruction sets
    set(kernels_only --gtest_filter=-Command*:OpenCL_*:CUDA_*:Memory*:Models.M*:Scores*)
    add_test(NAME accuracy_avx2 COMMAND opencv_test_deepguided ${kernels_only})
    add_test(NAME accuracy_sse2 COMMAND opencv_test_deepguided ${kernels_only})
    set_tests_properties(accuracy_avx2 PROPERTIES ENVIRONMENT OPENCV_CPU_DISABLE=AVX512-SKX)
    set_tests_properties(accuracy_sse2 PROPERTIES ENVIRONMENT OPENCV_CPU_DISABLE=AVX512-SKX,AVX2,FMA3)
endif()

# Every GPU schedule, through OpenCL on the CPU (PoCL), with the smallest work-group limit among common GPUs.
add_test(NAME accuracy_opencl COMMAND opencv_test_deepguided --gtest_filter=OpenCL_*)
set_tests_properties(accuracy_opencl PROPERTIES COST 100
    ENVIRONMENT "OPENCV_OPENCL_DEVICE=:CPU:;POCL_MAX_WORK_GROUP_SIZE=256;DEEPGUIDED_REQUIRE_DEVICE=1")

add_library(mock_cuda_driver SHARED mock_cuda/driver.cpp)
set_target_properties(mock_cuda_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY mock_cuda)
add_executable(deepguided_test_driver_use mock_cuda/test_driver_use.cpp mock_cuda/test_launch_limits.cpp call_cases.cpp
                                          model_builder.cpp)
target_link_libraries(deepguided_test_driver_use PRIVATE mock_cuda_driver opencv_deepguided opencv_ts ${CMAKE_DL_LIBS})
target_compile_options(deepguided_test_driver_use PRIVATE -O0)
get_target_property(cuda_kernels opencv_deepguided SOURCES)
list(FILTER cuda_kernels INCLUDE REGEX "_cuda\\.o$")
list(LENGTH cuda_kernels cuda_kernel_count)
target_compile_definitions(deepguided_test_driver_use PRIVATE DEEPGUIDED_CUDA_KERNEL_COUNT=${cuda_kernel_count})
add_test(NAME cuda_driver_use COMMAND deepguided_test_driver_use)
if(TARGET deepguided_gpu_bench) # the mock's results are wrong, so each of the three rows must run and fail
    add_test(NAME gpu_bench_checks_every_row COMMAND deepguided_gpu_bench "guidedFilter, r" 64x48)
    set_tests_properties(gpu_bench_checks_every_row PROPERTIES PASS_REGULAR_EXPRESSION "Failed rows: 3"
        ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:mock_cuda_driver> FAIL_REGULAR_EXPRESSION "FAILED:")
endif()
add_test(NAME ptx_assembles COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_ptx.sh ${DEEPGUIDED_KERNEL_DIR})
set_tests_properties(ptx_assembles PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME installed_package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh ${PROJECT_BINARY_DIR})
add_test(NAME guided_filter_sample
         COMMAND example_deepguided_guided_filter ${PROJECT_SOURCE_DIR}/samples/data/coffee.jpg filtered.png)
