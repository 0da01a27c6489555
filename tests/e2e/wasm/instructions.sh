#!/usr/bin/env bash
# Every family of instructions is decoded, and an unknown one makes nothing dead.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/wasm/lib.sh
. "$TESTS/wasm/lib.sh"

cat >all.wat <<'WAT'
(module
  (type $none (func))
  (memory 1 1 shared) (table 2 funcref) (tag $oops (param i32))
  (elem declare func $by_reference)
  (data $text "a passive segment")
  (func $after_vectors) (func $after_atomics) (func $after_bulk) (func $in_handler) (func $by_tail_call)
  (func $by_reference) (func $never)
  (func $main (export "main") (local v128)
    ;; Read as instructions, these immediates would call function 6.
    (local.set 0 (i8x16.shuffle 16 6 16 6 16 6 16 6 16 6 16 6 16 6 16 6 (local.get 0) (v128.const i32x4 0x06100610 0 0 0)))
    (local.set 0 (v128.load8_lane offset=16 6 (i32.const 0) (i8x16.replace_lane 6 (local.get 0) (i32.const 1))))
    (local.set 0 (i8x16.relaxed_swizzle (local.get 0) (local.get 0)))
    (drop (f64.const 0x1.0061006100610p+0))
    (call $after_vectors)
    (drop (i32.atomic.rmw.cmpxchg offset=16 (i32.const 0) (i32.const 0) (i32.const 1)))
    (atomic.fence)
    (call $after_atomics)
    (memory.init $text (memory.size) (i32.const 0) (i32.const 4))
    (memory.copy (i32.const 0) (i32.const 1) (i32.const 2))
    (table.set 0 (i32.const 1) (ref.func $by_reference))
    (call $after_bulk)
    (block (block (br_table 0 1 0 (i32.const 0))))
    (try (do (throw $oops (i32.const 1))) (catch $oops (drop) (call $in_handler)) (catch_all (rethrow 0)))
    (return_call $by_tail_call)))
WAT
wat2wasm --enable-{threads,exceptions,tail-call,relaxed-simd} --debug-names all.wat
expect_dead all.wasm never
expect_json out.json .confidence.references exact
expect_sizes_of_objdump all.wasm

# Turns the one `nop` into an opcode that no proposal has.
{
    # shellcheck disable=SC2016 # The names are WebAssembly's.
    echo '(module (func $hidden) (func $never) (func $main (export "main")'
    yes '(drop (f32.const 1))' | head -100 || true
    # shellcheck disable=SC2016
    echo '(nop) (call $hidden)))'
} >future.wat
wat2wasm --debug-names future.wat
offset=$(wasm-objdump -d future.wasm | sed -n 's/^ \([0-9a-f]*\):.*| nop$/\1/p')
printf '\xcf' | dd of=future.wasm bs=1 seek=$((16#$offset)) conv=notrunc status=none
expect_dead future.wasm never
expect_json out.json .confidence.references estimated

# wat2wasm knows neither garbage collection nor try_table, so these are spelt as WebAssembly 3.0 encodes them.
# They go in place of nops. Each immediate is 10, which if left over would call function 1 with the nop after it.
gc=('00 10' '01 10' '02 10 10' '03 10 10' '04 10 10' '05 10 10' '06 10' '07 10' '08 10 10' '09 10 10' '0a 10 10'
    '0b 10' '0c 10' '0d 10' '0e 10' 0f '10 10' '11 10 10' '12 10 10' '13 10 10' '14 10' '15 10' '16 10' '17 10'
    '18 03 10 10 10' '19 03 10 10 10' 1a 1b 1c 1d 1e)
newer=("${gc[@]/#/fb }" 'd0 10' d3 d4 'd5 10' 'd6 10' 0a '14 00' '15 00' '1c 01 63 10' '02 64 10 01 0b'
    '1f 40 04 00 10 10 01 10 10 02 10 03 10 01 0b' '1f 63 10 01 02 10 01 0b')
code=
{
    # shellcheck disable=SC2016
    echo '(module (func $first) (func $never)'
    for i in "${!newer[@]}"; do
        echo "(func \$after$i)"
        code+=" ${newer[i]} 01 10 $(printf %02x $((i + 2)))"
    done
    # shellcheck disable=SC2016
    echo '(func $main (export "main") (call $first)' "${code// ??/ nop}" '))'
} >newer.wat
wat2wasm --debug-names newer.wat
offset=$(wasm-objdump -d newer.wasm | sed -n '0,/| nop$/s/^ \([0-9a-f]*\):.*| nop$/\1/p')
printf '%b' "${code// /\\x}" | dd of=newer.wasm bs=1 seek=$((16#$offset)) conv=notrunc status=none
expect_dead newer.wasm never
expect_json out.json .confidence.references exact
