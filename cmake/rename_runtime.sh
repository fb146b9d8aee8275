#!/bin/sh
# Renames Halide's runtime throughout a static library, so that it cannot merge with an application's own.
# Arguments: nm, objcopy, the runtime's object, and the library.
set -eu
"$1" --defined-only --extern-only "$3" | awk '{ print $3, "deepguided_" $3 }' >"$4.symbols"
"$2" --redefine-syms="$4.symbols" "$4"
rm "$4.symbols"
