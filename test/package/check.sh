#!/bin/sh
# Installs the build, moves the installation, and uses it through the command, CMake and pkg-config.
set -eu
build=$1
here=$(dirname "$0")
photo=$here/../../samples/data/coffee.jpg
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$build" --prefix "$work/first" >/dev/null
mv "$work/first" "$work/prefix"
library=$(find "$work/prefix" -name libopencv_deepguided.so)

if nm -D --defined-only "$library" | grep -vE ' _Z(N|NK|T[ISV]N)2cv'; then
    echo "The library exports the symbols above, which could merge with an application's Halide runtime"
    exit 1
fi

"$work/prefix/bin/deepguided" enhance "$photo" -o "$work/command.png"

cmake -S "$here" -B "$work/cmake" -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build "$work/cmake"
"$work/cmake/enhance" "$photo" "$work/cmake.png"
cmp "$work/command.png" "$work/cmake.png"

# Finding the package does not change which OpenCV modules a project links, in either order.
for order in before after; do
    cmake -S "$here/components" -B "$work/$order" -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" -DFIND_OPENCV=$order >/dev/null
done

# shellcheck disable=SC2046
c++ -std=c++11 "$here/../../samples/enhance.cpp" -o "$work/enhance" -Wl,--as-needed \
    $(PKG_CONFIG_PATH="${library%/*}/pkgconfig" pkg-config --cflags --libs opencv_deepguided)
LD_LIBRARY_PATH=${library%/*} "$work/enhance" "$photo" "$work/pkg-config.png"
cmp "$work/command.png" "$work/pkg-config.png"
