# The library, its headers, and relocatable CMake and pkg-config files.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/OpenCVDeepGuided)

install(TARGETS opencv_deepguided EXPORT OpenCVDeepGuidedTargets)
install(DIRECTORY modules/deepguided/include/ TYPE INCLUDE)
install(EXPORT OpenCVDeepGuidedTargets DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)

configure_file(cmake/OpenCVDeepGuidedConfig.cmake.in OpenCVDeepGuidedConfig.cmake @ONLY)
write_basic_package_version_file(OpenCVDeepGuidedConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/OpenCVDeepGuidedConfig.cmake ${PROJECT_BINARY_DIR}/OpenCVDeepGuidedConfigVersion.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/opencv_deepguided.pc.in opencv_deepguided.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/opencv_deepguided.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_NAME libopencv-deepguided)
    set(CPACK_PACKAGE_CONTACT "The deepguided project")
    set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Guided filters for OpenCV, plain and learned")
    set(CPACK_PACKAGE_DESCRIPTION "The library, its headers and the deepguided command.")
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libopencv-dev)
    set(CPACK_STRIP_FILES ON)
    include(CPack)
endif()
