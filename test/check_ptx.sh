#!/bin/sh
# Assembles every CUDA kernel in the given folder for two generations of GPU, and fails if one spills registers.
set -eu
command -v ptxas >/dev/null || { echo "Skipped: the CUDA toolkit's ptxas is not on the PATH"; exit 77; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

failed=0
for object in "$1"/*_cuda.o; do
    # The PTX is a C string in the object.
    LC_ALL=C sed -zn '/\.entry/s/^.*\n\.version/.version/p' "$object" | tr -d '\0' >"$work/kernel.ptx"
    for architecture in sm_75 sm_90; do
        # Halide's runtime has the driver compile with this cap on registers.
        ptxas -v -arch=$architecture --maxrregcount 64 "$work/kernel.ptx" -o "$work/kernel.cubin" 2>"$work/log" ||
            { cat "$work/log"; exit 1; }
        grep -q 'spill stores' "$work/log"
        if grep 'spill stores' "$work/log" | grep -v ' 0 bytes spill stores, 0 bytes spill loads'; then
            echo "  in ${object##*/} for $architecture"
            failed=1
        fi
    done
done
exit $failed
