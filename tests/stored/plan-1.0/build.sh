#!/usr/bin/env bash
# Builds ONNX Runtime as plan.json lays out. Written by `sizeprof reduce`.
# Usage: build.sh [SOURCE_FOLDER] [CMAKE_ARGUMENT...]
# SOURCE_FOLDER is a checkout of ONNX Runtime, by default the current folder. BUILD_DIR sets where to build.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
source=$PWD
if [[ $# -gt 0 && $1 != -* ]]; then
    source=$(cd "$1" && pwd)
    shift
fi
if [[ ! -e $source/tools/ci_build/reduce_op_kernels.py ]]; then
    echo "$0: $source has no tools/ci_build/reduce_op_kernels.py; give a checkout of ONNX Runtime as the first argument" >&2
    exit 2
fi
build=${BUILD_DIR:-$here/build}
[[ $build == /* ]] || build=$PWD/$build
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
python=${PYTHON:-python3}
if ! "$python" -c 'import flatbuffers'; then
    echo "$0: this needs Python with flatbuffers; install what is missing, or set PYTHON" >&2
    exit 2
fi

# The same through ONNX Runtime's own driver:
#   python3 tools/ci_build/build.py --build_dir build --config MinSizeRel --build_shared_lib --parallel --skip_tests --disable_rtti --include_ops_by_config "$here/required_operators.config" --enable_reduced_operator_type_support --disable_ml_ops

# CMake never reads the config. This script does, and writes the reduced sources into the build folder.
# It also rewrites a header that most kernels include; if that is unchanged, so is its date afterwards.
types=$build/op_reduction.generated/onnxruntime/core/providers/op_kernel_type_control_overrides.inc
if [[ -f $types ]]; then cp -p "$types" "$build/previous_types.inc"; fi
"$python" "$source/tools/ci_build/reduce_op_kernels.py" "$here/required_operators.config" \
    --cmake_build_dir "$build" --enable_type_reduction --is_extended_minimal_build_or_higher
if cmp -s "$types" "$build/previous_types.inc"; then touch -r "$build/previous_types.inc" "$types"; fi

cmake -S "$source/cmake" -B "$build" -C "$here/onnxruntime.cmake" "$@"
cmake --build "$build" --config MinSizeRel --target onnxruntime
echo "The library is in $build"
