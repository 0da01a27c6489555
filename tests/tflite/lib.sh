# shellcheck shell=bash
# Makes .tflite files, and builds toy.c, a library whose ops are registered by calls.

tflite() { # NAME: NAME.tflite, from JSON on stdin
    need flatc
    cat >"$1.json"
    flatc --binary "$TESTS/tflite/schema.fbs" "$1.json"
    mv "$1.bin" "$1.tflite"
}

# Makes three objects, so that only a link-time optimizer can inline between them.
compile_toy() { # COMPILER FLAG...
    local part
    for part in KERNELS REGISTRY RESOLVER; do
        "$@" -w -fvisibility=hidden -ffunction-sections -fdata-sections "-D$part" -c "$TESTS/tflite/toy.c" -o "$part.o"
    done
}

build_toy() { # COMPILER FLAG...: toy.so
    compile_toy "$@" -fPIC
    "$@" -w -shared -nostartfiles -Wl,--gc-sections KERNELS.o REGISTRY.o RESOLVER.o -o toy.so
}

export TOY_OPS='ABS 1-5, ADD 1-2, BROADCAST_TO 2-3, CONV_2D 1-1, HARD_SWISH 1-1, Mfcc 1-1, RELU 1-3, SOFTMAX 1-1'

ops_with_versions() { # FILE
    sizeprof ops "$1" --rules tflite --format json |
        jq -r '[.ops[] | "\(.op) \(.versions // [] | map(join("-")) | join(","))"] | join(", ")'
}

# Each op has a table of weights that only it uses.
expect_toy_sizes() { # FILE
    local op
    breakdown "$1" op --rules tflite 2>stderr
    for op in ABS:1000 ADD:2000 BROADCAST_TO:3000 CONV_2D:4000 HARD_SWISH:5000 Mfcc:6000 RELU:7000 SOFTMAX:8000; do
        expect_between "$(row ship "${op%:*}")" "${op#*:}" $((${op#*:} + 700)) "${op%:*} in $1"
    done
}
