# Every compiled kernel. src/ indexes the tables in the order of the choices here.
deepguided_generators(halide/band_coefficients.cpp halide/band_features.cpp halide/band_spread.cpp
                      halide/full_size_pass.cpp
                      halide/patch_moments.cpp halide/pixel_conversion.cpp halide/shrink.cpp halide/value_range.cpp
                      halide/window_sums.cpp)

# An axis whose choices give each of the named buffers each of the types.
function(type_axis result types)
    set(choices "")
    foreach(type IN LISTS ${types})
        list(TRANSFORM ARGN APPEND .type=${type} OUTPUT_VARIABLE parameters)
        list(JOIN parameters " " choice)
        list(APPEND choices "${choice}")
    endforeach()
    list(JOIN choices "|" axis)
    set(${result} "${axis}" PARENT_SCOPE)
endfunction()

set(photo_depths uint8 uint16 float32) # as depthIndex counts them
set(all_depths ${photo_depths} int16)
set(precisions float32 float64)
set(guides "guides=1|guides=2|guides=3")
set(layouts "channels=1|channels=3|channels=4")

type_axis(pixels all_depths pixels)
type_axis(planes precisions planes)
deepguided_kernel(unpack pixel_conversion.cpp ${pixels} ${planes})
deepguided_kernel(pack pixel_conversion.cpp ${pixels})

type_axis(samples all_depths samples)
deepguided_kernel(fold_range value_range.cpp ${samples})
deepguided_kernel(blank_unweighted value_range.cpp)
deepguided_kernel(sum_rows shrink.cpp ${samples} "squares=false|squares=true")
deepguided_kernel(sum_spans shrink.cpp "planar=false|planar=true")
deepguided_kernel(premultiply shrink.cpp "undo=false|undo=true")

type_axis(precision precisions entering leaving guideBefore sourceBefore guideSums sourceSums)
deepguided_kernel(slide_moments window_sums.cpp ${guides} ${precision})
type_axis(precision precisions entering leaving before sums)
deepguided_kernel(slide_columns window_sums.cpp ${precision})
type_axis(precision precisions columns sums)
deepguided_kernel(sum_across window_sums.cpp ${precision})
type_axis(precision precisions guideSums sourceSums coefficients)
deepguided_kernel(solve_windows window_sums.cpp ${guides} ${precision} "self_guided=false|self_guided=true")
type_axis(precision precisions sums guide)
deepguided_kernel(apply_windows window_sums.cpp ${guides} ${precision})
type_axis(precision precisions sums)
deepguided_kernel(export_models window_sums.cpp ${guides} ${precision})
deepguided_kernel(mark_fitted window_sums.cpp)
type_axis(precision precisions samples confidence weight)
deepguided_kernel(weigh window_sums.cpp ${precision})

deepguided_kernel(band_features band_features.cpp)
deepguided_kernel(band_spread band_spread.cpp)
deepguided_kernel(band_coefficients band_coefficients.cpp)
deepguided_kernel(patch_moments patch_moments.cpp "size=1|size=3")

type_axis(photo photo_depths source result)
deepguided_kernel(apply_bands full_size_pass.cpp ${photo} ${layouts})
deepguided_kernel(apply_plain full_size_pass.cpp ${photo} ${layouts})
deepguided_kernel(apply_guidance full_size_pass.cpp ${photo} ${layouts} "size=1|size=3")
deepguided_kernel(apply_shared full_size_pass.cpp ${guides} "holes=false|holes=true")

deepguided_kernel_header()
