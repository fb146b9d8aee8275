# deepguided_embed_models(OUTPUT FILE...) writes a source file that defines builtInModelTable over the model files.
# The assembler includes their bytes, which is far quicker than compiling them as numbers.
function(deepguided_embed_models output)
    set(data "")
    set(entries "")
    foreach(file IN LISTS ARGN)
        cmake_path(GET file STEM name)
        string(APPEND data "asm(R\"(.pushsection .rodata\n"
                           ".globl deepguided_${name}, deepguided_${name}_end\n"
                           ".hidden deepguided_${name}, deepguided_${name}_end\n"
                           "deepguided_${name}: .incbin \"${file}\"\ndeepguided_${name}_end:\n.popsection)\");\n"
                           "extern \"C\" const uchar deepguided_${name}[], deepguided_${name}_end[];\n")
        string(APPEND entries "{\"${name}\", deepguided_${name}, deepguided_${name}_end},")
    endforeach()
    file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "model_file.hpp"
@data@
const std::vector<cv::deepguided::BuiltInModel>& cv::deepguided::builtInModelTable()
{
    static const std::vector<BuiltInModel> table{@entries@};
    return table;
}
]])
    set_source_files_properties(${output} PROPERTIES OBJECT_DEPENDS "${ARGN}")
endfunction()
