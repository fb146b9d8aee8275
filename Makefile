# Entry points. Each installs what it needs; README.md lists them.
PREFIX ?= /usr/local
BUILD ?= build/release
JOBS ?= $(shell nproc)
export PYTHON ?= /usr/bin/python3

HALIDE := build/halide
OPENCV_SOURCE := build/opencv-source
TRAIN := build/train-env
ARM_GCC := build/arm-gcc
ARM_TOOLS := $(ARM_GCC)/bin/aarch64-conda-linux-gnu
BIN := $(BUILD)/bin
CONFIGURE := cmake -S . -G Ninja --log-level=WARNING -DDEEPGUIDED_HALIDE_DIR="$(CURDIR)/$(HALIDE)/halide"
COMPILE := cmake --build $(BUILD) -j $(JOBS)

# For another build of this source, which need not compile the kernels again.
SAME_KERNELS := -DDEEPGUIDED_KERNELS="$(abspath $(BUILD))/modules/deepguided/kernels"

.PHONY: build tools build-all demo install deb docs test test-train test-arm test-sanitizers test-in-tree test-opencv-versions \
	test-distribution gpu-bundle trainer lint bench bench-onnxruntime quality packages clean
.NOTPARALLEL:

build: packages $(HALIDE)/done
	$(CONFIGURE) -B $(BUILD) $(CMAKE_FLAGS)
	$(COMPILE) --target deepguided_programs

tools: packages $(HALIDE)/done
	$(CONFIGURE) -B $(BUILD) -DDEEPGUIDED_BUILD_TOOLS=ON $(CMAKE_FLAGS)
	$(COMPILE) --target deepguided deepguided_operator deepguided_bench deepguided_quality deepguided_gpu_bench

build-all: packages $(HALIDE)/done $(OPENCV_SOURCE)
	$(CONFIGURE) -B $(BUILD) -DDEEPGUIDED_BUILD_TOOLS=ON -DDEEPGUIDED_OPENCV_SOURCE="$(CURDIR)/$(OPENCV_SOURCE)" $(CMAKE_FLAGS)
	$(COMPILE)

demo: build
	scripts/demo $(BIN) build/demo

install: build
	cmake --install $(BUILD) --prefix "$(PREFIX)"

deb: build
	scripts/install-packages dpkg-dev file
	cd $(BUILD) && cpack

docs:
	scripts/install-packages doxygen
	mkdir -p build/reference
	doxygen doc/Doxyfile
	@echo "The reference is build/reference/html/index.html"

test: build-all
	scripts/install-packages pocl-opencl-icd
	ctest --test-dir $(BUILD) --verbose -j $(JOBS)

trainer: tools $(TRAIN)/done
	@echo "The trainer is $(TRAIN)/bin/deepguided-train"

test-train: trainer
	DEEPGUIDED_PROGRAMS="$(abspath $(BIN))" $(TRAIN)/bin/pytest -q train

test-arm: build $(ARM_GCC)
	$(CONFIGURE) -B build/arm -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
		-DCMAKE_CXX_COMPILER="$(CURDIR)/$(ARM_TOOLS)-g++" -DDEEPGUIDED_BUILD_PROGRAMS=OFF \
		-DDEEPGUIDED_HOST_GENERATORS="$(abspath $(BUILD))"/modules/deepguided/kernels/deepguided_generators \
		-DOpenCV_DIR=$$(sed -n 's/^OpenCV_DIR:PATH=//p' $(BUILD)/CMakeCache.txt)
	cmake --build build/arm -j $(JOBS) --target deepguided_objects
	$(ARM_TOOLS)-objdump -d build/arm/modules/deepguided/kernels/deepguided_apply_bands_1.o | grep -qE 'fmla\s+v[0-9]+\.4s'

test-sanitizers: build
	scripts/install-packages libgtest-dev
	$(CONFIGURE) -B build/sanitizers $(SAME_KERNELS) -DDEEPGUIDED_LEAN_TESTS=ON -DDEEPGUIDED_BUILD_PROGRAMS=OFF \
		-DCMAKE_CXX_FLAGS_RELEASE="-O0 -fsanitize=address,undefined -fno-sanitize-recover=all"
	cmake --build build/sanitizers -j $(JOBS)
	OPENCV_OPENCL_RUNTIME=disabled build/sanitizers/bin/opencv_test_deepguided --gtest_filter='-Memory.*:OpenCL_*:CUDA_*' --gtest_brief=1

test-in-tree: packages $(HALIDE)/done $(OPENCV_SOURCE)
	scripts/install-packages libprotobuf-dev protobuf-compiler python3-dev python3-numpy
	test/ecosystem/in_tree.sh $(OPENCV_SOURCE) build/in-tree $(JOBS)

test-opencv-versions: build
	scripts/install-packages libgtest-dev
	test/ecosystem/opencv_versions.sh $(BIN) build/opencv-versions $(JOBS) $(SAME_KERNELS)

test-distribution: deb
	test/ecosystem/distribution.sh $(BUILD) $(JOBS) $(SAME_KERNELS)

gpu-bundle: tools
	scripts/install-packages libgtest-dev
	$(CONFIGURE) -B build/lean $(SAME_KERNELS) -DDEEPGUIDED_LEAN_TESTS=ON -DDEEPGUIDED_BUILD_PROGRAMS=OFF
	cmake --build build/lean -j $(JOBS)
	scripts/gpu-bundle build/gpu-bundle build/lean/bin/opencv_test_deepguided $(BIN)/deepguided_gpu_bench

lint: build-all trainer
	scripts/install-packages clang-format-22 clang-tidy-22 git
	scripts/lint $(BUILD) $(TRAIN)/bin $(JOBS)

bench: tools
	$(BIN)/deepguided_bench $(TABLES)

bench-onnxruntime: trainer
	$(TRAIN)/bin/python perf/reports/onnx_runtime.py $(BIN) $(CHECKPOINT)

quality: trainer
	scripts/quality $(BIN) $(TRAIN)/bin build/imported build/backbones $(TABLES)

packages:
	@scripts/install-packages ninja-build python3-venv ca-certificates xz-utils libopencv-dev libcli11-dev libeigen3-dev nlohmann-json3-dev

$(HALIDE)/done: | packages
	scripts/fetch-halide $(HALIDE)

$(OPENCV_SOURCE): | packages
	scripts/fetch-opencv-source $@

# Debian 12's cross-compiler lacks most of C++23's library.
$(ARM_GCC):
	@command -v micromamba >/dev/null || { echo "The Arm check needs micromamba on the PATH" >&2; exit 1; }
	micromamba create -qy -p "$(CURDIR)/$@" -c conda-forge "gxx_impl_linux-aarch64>=15"

$(TRAIN)/done: train/pyproject.toml train/requirements.txt | packages
	@echo "Installing PyTorch and the Python tools into $(TRAIN)"
	$(PYTHON) -m venv $(TRAIN)
	$(TRAIN)/bin/pip install -q -r train/requirements.txt -e train
	touch $@

clean:
	rm -rf $(BUILD) $(addprefix build/,arm demo imported reference sanitizers in-tree opencv-versions lean gpu-bundle)
