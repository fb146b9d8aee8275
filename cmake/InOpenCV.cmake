# The module, its tests and its samples inside OpenCV's build. It is a macro because OpenCV looks for test/, perf/ and
# samples/ beside the calling file, where they are links.
macro(deepguided_add_to_opencv)
    ocv_module_include_directories(${CMAKE_CURRENT_SOURCE_DIR}/src)
    file(GLOB_RECURSE headers include/*.hpp)
    ocv_set_module_sources(HEADERS ${headers} SOURCES ${sources} ${generated_sources})
    ocv_create_module(${CMAKE_DL_LIBS})
    target_include_directories(${the_module} SYSTEM PRIVATE ${private_include_dirs})
    if(BUILD_SHARED_LIBS)
        target_link_options(${the_module} PRIVATE ${hide_halide})
    else()
        add_custom_command(TARGET ${the_module} POST_BUILD VERBATIM
            COMMAND ${deepguided_cmake}/rename_runtime.sh ${CMAKE_NM} ${CMAKE_OBJCOPY} ${kernel_dir}/runtime.o
                    $<TARGET_FILE:${the_module}>)
    endif()

    file(GLOB tests test/*.cpp test/files/test_scores.cpp) # the command is not built here
    file(GLOB perf_tests perf/*.cpp)
    ocv_add_accuracy_tests(FILES Src ${tests})
    ocv_add_perf_tests(FILES Src ${perf_tests})
    ocv_add_samples()

    get_directory_property(targets BUILDSYSTEM_TARGETS)
    set_target_properties(${targets} PROPERTIES CXX_STANDARD 23 CXX_SCAN_FOR_MODULES OFF)
    foreach(target IN ITEMS ${the_module} opencv_test_deepguided)
        if(TARGET ${target}) # OpenCV turns these on; here members are named as their constructors' arguments
            target_compile_options(${target} PRIVATE -Wno-shadow -Wno-missing-declarations -Wno-undef)
        endif()
    endforeach()
endmacro()
