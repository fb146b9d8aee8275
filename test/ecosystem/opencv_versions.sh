#!/bin/sh
# Builds against conda-forge's OpenCV 4.13 and 5.0, runs the accuracy tests, and compares pictures with this build's.
# Arguments: this build's programs, a folder to work in, the number of jobs, and options for CMake.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
usual=$(realpath "$1")/deepguided work=$(realpath -m "$2") jobs=$3
shift 3
command -v micromamba >/dev/null || { echo "This check needs micromamba on the PATH" >&2; exit 1; }
mkdir -p "$work"
cd "$work"

# JPEG decoders differ, so every build gets the same decoded pixels.
"$usual" enhance --strength 0 "$root/samples/data/coffee.jpg" -o photo.ppm
"$usual" filter photo.ppm --radius 12 --eps 1e6 -o map.pgm
pictures() {
    "$1" enhance photo.ppm -o "$2/enhance.ppm"
    "$1" filter photo.ppm -o "$2/filter.ppm"
    "$1" restore photo.ppm --model scale_aware -o "$2/restore.ppm"
    "$1" upsample map.pgm --guide photo.ppm -o "$2/upsample.pgm"
    "$1" refine photo.ppm --prediction map.pgm -o "$2/refine.pgm"
}
pictures "$usual" usual

for version in 4.13 5.0; do
    [ -d "$version/opencv" ] || micromamba create -qy -p "$work/$version/opencv" -c conda-forge "libopencv=$version"
    cmake -S "$root" -B "$version/build" -G Ninja --log-level=WARNING -DDEEPGUIDED_LEAN_TESTS=ON -DCMAKE_CXX_FLAGS_RELEASE=-O0 \
        -DOpenCV_DIR="$work/$version/opencv/lib/cmake/opencv${version%.*}" \
        -DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined "$@" # it brings a newer C++ runtime than the linker sees
    cmake --build "$version/build" -j "$jobs" --target deepguided opencv_test_deepguided
    ldd "$version/build/bin/deepguided" | grep -qF "$version/opencv/lib/libopencv_core"
    "$version/build/bin/opencv_test_deepguided" --gtest_brief=1 --gtest_filter='-OpenCL_*:CUDA_*:Memory.*'
    pictures "$version/build/bin/deepguided" "$version/pictures"
    for picture in usual/*; do
        cmp -l "$picture" "$version/pictures/${picture#*/}" | awk -v name="$version ${picture#*/}" '
            function value(octal) { return int(octal / 100) * 64 + int(octal / 10) % 10 * 8 + octal % 10 }
            { step = value($2) - value($3); far += step * step > 1 }
            END { print name ": " NR " samples differ, " far + 0 " by more than one level"; exit far > 0 }'
    done
done

# OpenCV 5.1 has no ENGINE_CLASSIC, and conda-forge has no 5.1, so this compiles against 5.0's headers with it renamed.
c++ -std=c++23 -fsyntax-only -I "$root/modules/deepguided/include" -isystem 5.0/opencv/include/opencv5 \
    -isystem "$root/build/halide/halide/include" -x c++ - <<END
#define ENGINE_CLASSIC ENGINE_REMOVED
#include <opencv2/dnn.hpp>
#undef ENGINE_CLASSIC
#include "$root/modules/deepguided/src/network.cpp"
END
