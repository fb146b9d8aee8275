#!/bin/sh
# Builds an outside project from the .deb, and from a git URL of the last commit, and runs each with its source gone.
# Arguments: the folder that holds the .deb, the number of jobs, and options for CMake.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "$1") jobs=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p outside/test
cp -r "$root/test/package" outside/test
cp -r "$root/samples" outside
photo=outside/samples/data/coffee.jpg

dpkg -x "$build"/libopencv-deepguided_*.deb unpacked
unpacked/usr/bin/deepguided enhance $photo -o command.png
cmake -S outside/test/package -B from-deb -G Ninja -DCMAKE_PREFIX_PATH="$work/unpacked/usr" >/dev/null
cmake --build from-deb
from-deb/enhance $photo deb.png

git init -q -b main repository
git -C repository pull -q "$root" HEAD
cmake -S outside/test/package -B from-git -G Ninja -DDEEPGUIDED_GIT="file://$work/repository" "$@" >/dev/null
cmake --build from-git -j "$jobs" >/dev/null
rm -rf repository from-git/_deps/deepguided-src
from-git/enhance $photo git.png

cmp command.png deb.png
cmp command.png git.png
echo "The package and the git URL both give the command's picture"
