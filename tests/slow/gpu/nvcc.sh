#!/usr/bin/env bash
# An architecture's row is what nvcc adds to a library for it, and the advice is what leaving them out saves.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need nvcc size
cat >k.cu <<'C'
__global__ void wave(float *p) { p[threadIdx.x] = sinf(p[threadIdx.x]); }
extern "C" void run(float *p) { wave<<<1, 32>>>(p); }
C
build=(nvcc -shared -Xcompiler -fPIC -cudart none k.cu)
fat() { size -A "$1" | awk '$1 == ".nv_fatbin" { print $2 }'; }
for compression in --no-compress -Xfatbin=-compress-all; do
    "${build[@]}" $compression -gencode arch=compute_80,code=sm_80 -o one.so
    "${build[@]}" $compression -gencode arch=compute_80,code=sm_80 -gencode arch=compute_80,code=compute_80 -o two.so
    ptx=$(($(fat two.so) - $(fat one.so)))
    breakdown two.so arch
    expect_equal "$(row ship compute_80)" $ptx "PTX"
    # Each of the two fat binaries, the source's and that of the device link, has a header.
    expect_between "$(row ship sm_80)" $(($(fat one.so) - 32)) "$(fat one.so)" "machine code"
    sizeprof advise two.so --format json >advice.json
    expect_json advice.json '.advice[] | select(.id == "cuda-archs").saves_bytes' $ptx
done
