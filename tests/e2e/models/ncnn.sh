#!/usr/bin/env bash
# ncnn reads a .param word by word, so lines mean nothing, and a name may be any word.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
layers() { # TEXT
    printf '%b' "$1" >net.param
    sizeprof reduce --model net.param --cpu arm -o out --format json | jq -r '[.keep[].op] | join(" ")'
}
expected="Bias Cast Convolution Flatten InnerProduct Input Packing Padding ReLU Scale"
expect_equal "$(layers '7767517\n2 2\nInput in 0 1 a\nConvolution c 1 1 a b 0=4 9=1\n')" "$expected"
expect_equal "$(layers '7767517 2 2 Input in 0 1 a Convolution c 1 1 a b 0=4 9=1')" "$expected"
expect_equal "$(layers '7767517\n2\n2\nInput in 0 1 a\nConvolution c\n1 1 a b 0=4\n9=1\n')" "$expected"
expect_equal "$(layers '7767517\n2 2\nInput #0 0 1 #a\nConvolution #1 1 1 #a #b 9=1 20="x 9=4 y"\n')" "$expected"
expect_equal "$(layers '# Mine\n7767517\n2 2\nInput in 0 1 a # The image\nConvolution c 1 1 a b +9=1\n')" "$expected"
expect_equal "$(layers '7767517\n2 2\nInput \xca\xe4\xc8\xeb 0 1 a\nConvolution c 1 1 a b 9=1\n')" "$expected"
