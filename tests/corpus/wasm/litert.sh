#!/usr/bin/env bash
# LiteRT's stripped WebAssembly, whose resolvers are inlined, has every op of an older TFLite for Android.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need_corpus tflite-rn-1.2.0 litert-web-2.5.3

sizeprof ops "$CORPUS/tflite-rn-1.2.0/android/arm64-v8a/libtensorflowlite_jni.so" --format json >older.json
for module in "$CORPUS"/litert-web-2.5.3/*.wasm; do
    sizeprof ops "$module" --format json >ops.json
    expect_between "$(jq '.ops | length' ops.json)" 165 200 "the ops of $module"
    # An op never loses a version.
    lost=$(jq -r --slurpfile newer ops.json '($newer[0].ops | INDEX(.op)) as $web | .ops[]
        | select($web[.op] == null or ($web[.op].versions // [255] | flatten | max) < (.versions // [1] | flatten | max)).op' older.json)
    expect_equal "$lost" "" "ops that $module lacks, or has in fewer versions"
done
