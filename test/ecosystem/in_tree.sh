#!/bin/sh
# Builds the module inside OpenCV, shared and static, and uses it through OpenCV's scripts and from Python.
# Arguments: Debian's OpenCV source, a folder to build in, and the number of jobs.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
source=$(realpath "$1") work=$(realpath -m "$2") jobs=$3
python=/usr/bin/python3
# OpenCV is built without optimisation, to save most of an hour, so these are the tests with little work for its nets.
tests='GuidedFilter.*:*GuidedUpsample.*:PaperLayer.*:Svlrm.Tiny*:SvlrmPriors.*:DeepGuidedFilter.TakesUMat:Models.Bad*'

check() {
    build=$work/$1
    shift
    cmake -S "$source" -B "$build" -G Ninja --log-level=WARNING -Wno-dev -DOPENCV_EXTRA_MODULES_PATH="$here/../../modules" \
        -DBUILD_EXAMPLES=ON -DCMAKE_CXX_FLAGS_RELEASE=-O0 -DCPU_DISPATCH= -DDEEPGUIDED_CPU_TARGETS=x86-64-linux \
        -DBUILD_PROTOBUF=OFF -DPROTOBUF_UPDATE_FILES=ON -DBUILD_opencv_apps=OFF -DBUILD_JAVA=OFF -DCV_TRACE=OFF \
        $(for part in ADE EIGEN FFMPEG GSTREAMER GTK IPP ITT JASPER LAPACK OPENCL OPENEXR OPENJPEG QUIRC TIFF V4L VTK \
            WEBP 1394 VA VA_INTEL; do echo "-DWITH_$part=OFF"; done) \
        -DPYTHON3_EXECUTABLE=$python -DPYTHON_DEFAULT_EXECUTABLE=$python "$@" >"$work/configure.log" 2>&1 ||
        { cat "$work/configure.log"; exit 1; }
    cmake --build "$build" -j "$jobs" --target opencv_test_deepguided opencv_perf_deepguided \
        example_deepguided_enhance example_deepguided_guided_filter example_deepguided_refine example_deepguided_upsample_depth

    cd "$build"
    rm -f ./*.xml
    $python "$source/modules/ts/misc/run.py" -a -t deepguided --gtest_filter="$tests" . >accuracy.log || { cat accuracy.log; exit 1; }
    grep PASSED accuracy.log
    rm -f ./*.xml
    $python "$source/modules/ts/misc/run.py" -t deepguided --gtest_filter='*guidedFilter*/0' --perf_force_samples=1 . >perf.log
    $python "$source/modules/ts/misc/summary.py" ./*deepguided*.xml | grep guidedFilter
    bin/example_deepguided_guided_filter "$here/../../samples/data/coffee.jpg" filtered.png
}

mkdir -p "$work"
check shared -DBUILD_SHARED_LIBS=ON -DBUILD_LIST=deepguided,ts,python3
cmake --build . -j "$jobs" --target opencv_python3
PYTHONPATH=$PWD/lib/python3 $python "$here/../../modules/deepguided/misc/python/test/test_deepguided.py"
if nm -D --defined-only lib/libopencv_deepguided.so | grep -vE ' _Z(N|NK|T[ISV]N)2cv'; then exit 1; fi

check static -DBUILD_SHARED_LIBS=OFF -DBUILD_LIST=deepguided,ts -DDEEPGUIDED_KERNELS="$work/shared/modules/deepguided/kernels"
if nm lib/libopencv_deepguided.a | grep ' halide_'; then exit 1; fi
echo "The module builds and runs inside OpenCV, shared and static"
