# Compiles Halide generators ahead of time, for each CPU level behind Halide's run-time dispatch, and for CUDA and OpenCL.
#
# The generators are run directly and not through add_halide_library, which gives libraries: plain objects
# can join the module's sources, and so need no export in a static build of OpenCV.

set(DEEPGUIDED_HALIDE_DIR "" CACHE PATH "Halide 21: the folder that holds include/Halide.h. By default it is fetched")
set(DEEPGUIDED_HOST_GENERATORS "" CACHE FILEPATH "When cross-compiling: deepguided_generators from a native build")
set(DEEPGUIDED_KERNELS "" CACHE PATH "The kernels folder of another build of this source, to use and not compile them")
if(NOT DEEPGUIDED_HALIDE_DIR)
    cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH repository)
    set(installed ${repository}/build/halide) # by `make build`
    if(NOT EXISTS ${installed}/done)
        set(installed ${CMAKE_CURRENT_BINARY_DIR}/halide)
    endif()
    if(NOT EXISTS ${installed}/done)
        execute_process(COMMAND ${repository}/scripts/fetch-halide ${installed})
    endif()
    set(DEEPGUIDED_HALIDE_DIR ${installed}/halide)
endif()
find_path(DEEPGUIDED_HALIDE_INCLUDE Halide.h HINTS ${DEEPGUIDED_HALIDE_DIR}/include)
find_library(DEEPGUIDED_HALIDE_COMPILER Halide HINTS ${DEEPGUIDED_HALIDE_DIR} PATH_SUFFIXES lib64 lib)
find_library(DEEPGUIDED_HALIDE_MAIN Halide_GenGen HINTS ${DEEPGUIDED_HALIDE_DIR} PATH_SUFFIXES lib64 lib)
if(NOT DEEPGUIDED_HALIDE_INCLUDE OR NOT DEEPGUIDED_HALIDE_COMPILER OR NOT DEEPGUIDED_HALIDE_MAIN)
    message(FATAL_ERROR "Halide 21 was not found. Install python3-venv, so that it can be fetched, or set DEEPGUIDED_HALIDE_DIR.")
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    set(default_targets arm-64-linux)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    set(default_targets x86-64-linux-avx-avx2-avx512-avx512_skylake-f16c-fma-sse41
                        x86-64-linux-avx-avx2-f16c-fma-sse41 x86-64-linux)
else()
    message(FATAL_ERROR "deepguided builds for x86-64 and 64-bit Arm, not ${CMAKE_SYSTEM_PROCESSOR}.")
endif()
set(DEEPGUIDED_CPU_TARGETS "${default_targets}" CACHE STRING "Halide targets, the most demanding first")

list(GET DEEPGUIDED_CPU_TARGETS -1 baseline)
# PTX for Maxwell, which every later NVIDIA driver compiles for its own card.
set(cuda_target ${baseline}-cuda-cuda_capability_50)
set(opencl_target ${baseline}-opencl-cl_doubles)

set(kernel_dir ${CMAKE_CURRENT_BINARY_DIR}/kernels)
if(DEEPGUIDED_KERNELS)
    set(kernel_dir ${DEEPGUIDED_KERNELS})
endif()
file(MAKE_DIRECTORY ${kernel_dir})
set(DEEPGUIDED_KERNEL_DIR ${kernel_dir} CACHE INTERNAL "")

# deepguided_generators(FILE...) builds the program that holds every generator, and the runtime the kernels share.
function(deepguided_generators)
    set(kernel_files ${kernel_dir}/runtime.o PARENT_SCOPE)
    if(DEEPGUIDED_KERNELS)
        return()
    endif()
    if(DEEPGUIDED_HOST_GENERATORS)
        add_executable(deepguided_generators IMPORTED)
        set_target_properties(deepguided_generators PROPERTIES IMPORTED_LOCATION ${DEEPGUIDED_HOST_GENERATORS})
    else()
        add_executable(deepguided_generators ${ARGN})
        target_compile_options(deepguided_generators PRIVATE -O0) # it only describes pipelines
        target_include_directories(deepguided_generators SYSTEM PRIVATE ${DEEPGUIDED_HALIDE_INCLUDE})
        target_link_libraries(deepguided_generators PRIVATE ${DEEPGUIDED_HALIDE_MAIN} ${DEEPGUIDED_HALIDE_COMPILER})
        set_target_properties(deepguided_generators PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${kernel_dir})
    endif()

    add_custom_command(OUTPUT ${kernel_dir}/runtime.o VERBATIM
        COMMAND deepguided_generators -r runtime -o ${kernel_dir} -e object target=${cuda_target}-opencl)
endfunction()

# A generator's source and the headers that it includes, directly or not.
function(generator_inputs result source)
    set(path ${CMAKE_CURRENT_SOURCE_DIR}/halide/${source})
    file(STRINGS ${path} headers REGEX "^#include \"")
    list(TRANSFORM headers REPLACE ".*\"(.+)\"" "\\1")
    foreach(header IN LISTS headers)
        generator_inputs(more ${header})
        list(APPEND path ${more})
    endforeach()
    set(${result} ${path} PARENT_SCOPE)
endfunction()

# Compiles `generator` with `parameters` as one function for a list of targets, and adds it to the lists of kernels.
macro(compile_kernel name target_list)
    set(targets ${target_list})
    list(TRANSFORM targets APPEND -no_runtime-no_bounds_query)
    list(JOIN targets "," joined)
    set(files ${name}.o)
    if(joined MATCHES ",")
        list(TRANSFORM targets REPLACE "(.+)" "${name}-\\1.o" OUTPUT_VARIABLE files)
        list(APPEND files ${name}_wrapper.o)
    endif()
    list(APPEND files ${name}.h)
    list(TRANSFORM files PREPEND ${kernel_dir}/)
    if(NOT DEEPGUIDED_KERNELS)
        # Depending on the sources and not on the program spares the other kernels when one generator changes.
        add_custom_command(OUTPUT ${files} DEPENDS ${inputs} VERBATIM COMMENT "Halide: ${name}"
            COMMAND deepguided_generators -g ${generator} -f ${name} -o ${kernel_dir} -e object,c_header
                    target=${joined} ${parameters})
    endif()
    list(APPEND kernel_files ${files})
    list(APPEND entries ${name})
    string(APPEND kernel_includes "#include \"${name}.h\"\n")
endmacro()

# deepguided_kernel(GENERATOR SOURCE [GPU | EVERYWHERE] [AXIS...]) compiles one kernel for each choice from each axis.
# An axis lists its choices between bars; a choice is one or more generator parameters. C++ sees
# kernels::GENERATOR[i][j]..., with one index per axis, and for a kernel that is not only the CPU's, the Device last.
function(deepguided_kernel generator source)
    cmake_parse_arguments(PARSE_ARGV 2 for "GPU;EVERYWHERE" "" "")
    set(variants "_")
    set(extents "")
    foreach(axis IN LISTS for_UNPARSED_ARGUMENTS)
        string(REPLACE "|" ";" choices "${axis}")
        list(LENGTH choices count)
        string(APPEND extents "[${count}]")
        set(longer "")
        foreach(variant IN LISTS variants)
            foreach(choice IN LISTS choices)
                list(APPEND longer "${variant} ${choice}")
            endforeach()
        endforeach()
        set(variants "${longer}")
    endforeach()

    generator_inputs(inputs ${source})
    set(entries "")
    foreach(variant IN LISTS variants)
        list(FIND variants "${variant}" index)
        set(stem deepguided_${generator}_${index})
        separate_arguments(parameters UNIX_COMMAND "${variant}")
        list(POP_FRONT parameters)
        if(for_GPU)
            list(APPEND entries nullptr)
        else()
            compile_kernel(${stem} "${DEEPGUIDED_CPU_TARGETS}")
        endif()
        if(for_GPU OR for_EVERYWHERE)
            compile_kernel(${stem}_cuda ${cuda_target})
            compile_kernel(${stem}_opencl ${opencl_target})
        endif()
    endforeach()
    if(for_GPU OR for_EVERYWHERE)
        string(APPEND extents "[3]")
    endif()
    list(GET entries -1 last)
    list(JOIN entries ", " entries)
    string(APPEND kernel_tables "inline constexpr decltype(&${last}) ${generator}${extents} = {${entries}};\n")
    return(PROPAGATE kernel_files kernel_includes kernel_tables)
endfunction()

# Writes kernels.hpp, once every kernel has been declared.
function(deepguided_kernel_header)
    file(CONFIGURE OUTPUT ${kernel_dir}/kernels.hpp @ONLY CONTENT
        "#pragma once\n@kernel_includes@namespace cv::deepguided::kernels {\n@kernel_tables@}\n")
endfunction()
