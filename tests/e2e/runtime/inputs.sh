#!/usr/bin/env bash
# An input may be a .pb or a .npy file, and a bad one is named in one line.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
model=$MODELS/tiny_cnn/model.onnx

npy() { # DICTIONARY; the data comes from stdin
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "$1"
    cat
}
pixels() { tail -c 3072 "$MODELS/tiny_cnn/input_0.pb"; }

pixels | npy "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 3, 16, 16), }" >image.npy
infer run "$model" image.npy -o from/npy
infer run "$model" "$MODELS/tiny_cnn/input_0.pb" -o from/pb
cmp from/{npy,pb}/output_0.pb

# A model that is only its input x, a uint8 tensor, shows the order of the elements.
printf '\x3a\x10\x5a\x09\x0a\x01x\x12\x04\x0a\x02\x08\x02\x62\x03\x0a\x01x' >echo.onnx
printf adbecf | npy "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }" >columns.npy
infer run echo.onnx columns.npy -o rows
expect_equal "$(tail -c 6 rows/output_0.pb)" abcdef

refused() { # TEXT ARGUMENT...
    expect_status 2 infer run -o out "${@:2}"
    expect_text stderr "$1"
    expect_equal "$(wc -l <stderr)" 1
}
pixels | npy "{'descr': '<i4', 'fortran_order': False, 'shape': (1, 3, 16, 16), }" >integers.npy
pixels | npy "{'descr': '>f4', 'fortran_order': False, 'shape': (1, 3, 16, 16), }" >big-endian.npy
head -c 200 image.npy >cut.npy
echo text >text.pb
refused "must be float32" "$model" integers.npy
refused "big-endian.npy: the element type" "$model" big-endian.npy
refused "cut.npy: it has 72 bytes" "$model" cut.npy
refused "text.pb: not a usable" "$model" text.pb
refused "the model takes 1, not 0" "$model"
refused "absent.onnx: No such file" absent.onnx
refused "from: not a regular file" from
refused "text.pb: not an ONNX model" text.pb
expect_status 2 infer run echo.onnx rows/output_0.pb -o rows
expect_text stderr "also an input"
