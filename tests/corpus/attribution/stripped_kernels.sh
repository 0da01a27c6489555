# shellcheck shell=bash
# Stripped builds of ONNX Runtime give the kernels that symbols and its own registry list.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need llvm-nm strip
need_corpus onnxruntime-1.29.0 onnxruntime-1.18.0 onnxruntime-1.17.1 onnxruntime-1.20.1 onnxruntime-1.20.1-kernels
export LC_ALL=C

# The names of the CPU's ops, without their domains. Only some CPUs have the layouts NCHWc and NHWC.
in_symbols() {
    llvm-nm "$1" | grep -v 'Nchwc\|NHWC' |
        sed -n 's/.*BuildKernelCreateInfoI.*kCpuExecutionProvider_\([A-Za-z0-9]*\)_k[A-Za-z]*Domain.*/\1/p' | sort -u
}
expect_ops() { # KNOWN LIBRARY
    list_registrations "$2" >rows
    cut -f1 rows | grep -v '\.nchwc:\|\.nhwc:' | sed 's/.*://' | sort -u >found
    expect_between $((100 * $(comm -12 "$1" found | wc -l) / $(wc -l <"$1"))) 97 100 "percent of ops in $2"
    expect_equal "$(comm -13 "$1" found)" "" "invented ops in $2"
    expect_equal "$(awk -F'\t' '$2 == 0' rows)" "" "kernels without a version in $2"
}

release=$CORPUS/onnxruntime-1.29.0
in_symbols "$release/macos/arm64/libonnxruntime.dylib" >known-1.29
expect_between "$(wc -l <known-1.29)" 250 320
for file in "$release"/{android/*,linux/x64}/libonnxruntime.so "$release"/windows/*/onnxruntime.dll; do
    expect_ops known-1.29 "$file"
done

# The Windows build has no RTTI, so only the codes in their descriptors tell its types.
types_of() { sizeprof ops "$1" --format json 2>/dev/null | jq -r '.ops[] | "\(.op) \(.types)"' | grep -v NhwcFusedConv; }
diff <(types_of "$release/macos/arm64/libonnxruntime.dylib") <(types_of "$release/windows/x64/onnxruntime.dll")

# No build of 1.17 here has symbols. The next release added two ops, and dropped none.
in_symbols "$CORPUS/onnxruntime-1.18.0/darwin/arm64/libonnxruntime.1.18.0.dylib" >known-1.18
echo NhwcFusedConv | sort -o known-1.18 - known-1.18 # For float16 on AArch64, which that build leaves out.
for file in "$CORPUS"/onnxruntime-1.17.1/*/libonnxruntime.so; do
    expect_ops known-1.18 "$file"
done

named=$CORPUS/onnxruntime-1.20.1/libonnxruntime.so
strip -o stripped.so "$named"
jq -r '.[] | select(.provider == "CPUExecutionProvider") | [(.op | sub(".*:"; "")), .range[0], (.range[1] // 0) % 2147483647] | @tsv' \
    "$CORPUS/onnxruntime-1.20.1-kernels/kernels.json" | sort -u >registered
list_registrations stripped.so | cut -f1-3 | sed 's/.*://' | sort -u >found
expect_between "$(wc -l <registered)" 450 600
expect_between $((100 * $(comm -12 registered found | wc -l) / $(wc -l <registered))) 99 100 "percent of ranges"
expect_equal "$(comm -13 registered found)" "" "invented ranges"

saving() { # LIBRARY MODEL
    sizeprof reduce "$1" --model "$2" -o plan >/dev/null 2>&1
    jq '.ship_bytes - .predicted_ship_bytes' plan/plan.json
}
for model in "$TESTS"/models/{tiny_cnn,mixed_types}/model.onnx; do # The second needs no contrib op.
    expect_between $((1000 * $(saving stripped.so "$model") / $(saving "$named" "$model"))) 980 1020 "saving, per mille"
done
