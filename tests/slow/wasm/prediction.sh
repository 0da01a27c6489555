#!/usr/bin/env bash
# libinfer, rebuilt for WebAssembly with the ops of a plan, has the size that its relocations predict. Without
# them, and after wasm-opt too, it is in the predicted range.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/wasm/lib.sh
. "$TESTS/wasm/lib.sh"

need wasm-opt
[ -e /usr/lib/wasm32-wasi/libc.a ] || skip "wasi-libc is not installed"

# CMake has no shared libraries for this target, so it only writes the table of kernels, for a plain CPU.
generate() { # CMAKE_ARG...
    cmake -S "$ROOT/runtime" -B b -G Ninja -U 'INFER_*' -Dinfer_cpu_is_{x86_64,aarch64,ARM_ARCH_7A}=OFF "$@" >build.log 2>&1 || fail "$(tail -20 build.log)"
}

compile() { # SOURCE...
    clang --target=wasm32-wasi -Os -fvisibility=hidden -D_XOPEN_SOURCE=700 -D_WASI_EMULATED_MMAN -I{include,b/generated,"$ROOT"/runtime{,/include}} -c "$@"
}

link_infer() { # OUTPUT FLAG...
    compile b/generated/rt_registry.c
    wasm-ld --no-entry --export-dynamic --allow-undefined "${@:2}" -o "$1" ./*.o /usr/lib/wasm32-wasi/libc.a
}

# wasi-libc has no setjmp or mmap. They stay imports, since the module is only measured.
mkdir include
echo 'typedef long jmp_buf[40]; int save(jmp_buf); _Noreturn void restore(jmp_buf, int);
#define setjmp save
#define longjmp restore' >include/setjmp.h
# wasm-ld 14 crashes if it must emit a relocation against its own symbol for the heap.
echo 'char __heap_base;' >heap.c
compile heap.c
generate
for source in "$ROOT"/runtime/*/*.c; do
    name=${source#"$ROOT"/runtime/}
    [[ $name =~ ^(program|example|avx[^/]*|neon[^/]*)/ ]] || compile "$source" -o "${name/\//_}.o"
done
link_infer full.wasm --emit-relocs
expect_sections_of_objdump full.wasm
link_infer plain.wasm
wasm-opt -g -Os plain.wasm -o optimized.wasm

expect_in_range() { # FULL REDUCED
    sizeprof reduce "$1" --model model.onnx -o guess >reduce.log
    wasm-strip "$2"
    echo "$1: predicted $(jq .predicted_ship_bytes guess/plan.json), measured $(wc -c <"$2")"
    expect_json guess/plan.json .prediction.confidence estimated
    expect_between "$(wc -c <"$2")" "$(jq '.predicted_range[0]' guess/plan.json)" \
        "$(jq '.predicted_range[1]' guess/plan.json)" "the rebuild of $1"
}

for pairs in "Add:float32 Relu:float32 MatMul:float32" "Conv:float32 Cast:int32 Softmax:float32 Gather:float32 Pow:float64" \
    SpaceToDepth:float64 SoftmaxCrossEntropyLoss:float64; do
    xargs make_op_model <<<"$pairs" >model.onnx
    sizeprof reduce full.wasm --model model.onnx -o plan >reduce.log
    generate -C plan/infer.cmake
    link_infer reduced.wasm
    wasm-opt -Os reduced.wasm -o reduced-optimized.wasm
    expect_in_range optimized.wasm reduced-optimized.wasm
    expect_in_range plain.wasm reduced.wasm
    predicted=$(jq .predicted_ship_bytes plan/plan.json) measured=$(wc -c <reduced.wasm)
    echo "full $(jq .ship_bytes plan/plan.json), predicted $predicted, measured $measured"
    expect_between "$predicted" $((measured * 99 / 100)) $((measured * 101 / 100)) "the prediction for $pairs"
done
