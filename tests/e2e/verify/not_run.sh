#!/usr/bin/env bash
# What cannot be run is "not run", with the reason, and never counts as agreement.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/verify/lib.sh
. "$TESTS/verify/lib.sh"
need aarch64-linux-gnu-gcc

expect_verdict "not run" "lacks the op" "$LIBINFER" "$LIBINFER" --model "$TESTS/models/ml_ops/model.onnx"
expect_verdict "not run" "list of ops" "$LIBINFER" "$LIBINFER" --model "${CNN%/*}/all.config"

echo 'int f(void) { return 1; }' >f.c
cc -shared -fPIC -o other.so f.c
expect_verdict "not run" "exports no API" other.so other.so --model "$CNN"
cc -c f.c
expect_verdict "not run" "f.o: only a shared library" f.o f.o --model "$CNN"
tar -cf package.tar other.so
expect_status 2 sizeprof verify package.tar other.so --model "$CNN"
expect_text stderr "package.tar: is a package"

# With no tool in reach, a native library still runs.
aarch64-linux-gnu-gcc -shared -fPIC -o arm64.so f.c
mkdir tools
ln -s "$BUILD/bin/sizeprof" "$(command -v jq)" tools
PATH=$PWD/tools expect_verdict same equal "$LIBINFER" "$LIBINFER" --model "$CNN"
PATH=$PWD/tools expect_verdict "not run" "it takes aarch64-linux-gnu-gcc" arm64.so arm64.so --model "$CNN"
