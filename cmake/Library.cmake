# The library of the standalone build, from the lists in modules/deepguided/CMakeLists.txt.

# A target apart from the library, so that the Arm build can be checked without an OpenCV for Arm to link with.
add_library(deepguided_objects OBJECT ${sources} ${generated_sources})
target_include_directories(deepguided_objects PRIVATE include src)
target_include_directories(deepguided_objects SYSTEM PRIVATE ${OpenCV_INCLUDE_DIRS} ${private_include_dirs})
target_compile_definitions(deepguided_objects PRIVATE CVAPI_EXPORTS)
set_target_properties(deepguided_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(opencv_deepguided SHARED $<TARGET_OBJECTS:deepguided_objects> ${kernel_files})
target_include_directories(opencv_deepguided
    INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(opencv_deepguided PUBLIC opencv_core PRIVATE opencv_dnn ${CMAKE_DL_LIBS})
target_link_options(opencv_deepguided PRIVATE
    ${hide_halide} LINKER:--no-undefined LINKER:--gc-sections)
set_target_properties(opencv_deepguided PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# For a program that calls what the library does not export.
add_library(deepguided_insides STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:deepguided_objects> ${kernel_files})
target_include_directories(deepguided_insides PUBLIC include src)
target_include_directories(deepguided_insides SYSTEM PUBLIC ${private_include_dirs})
target_link_libraries(deepguided_insides PUBLIC opencv_core opencv_dnn ${CMAKE_DL_LIBS})
