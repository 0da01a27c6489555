#!/usr/bin/env bash
# ONNX Runtime's .aar has the download sizes of `unzip -v`, and it and the .xcframework each give a first screen
# that is about one phone.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need unzip
need_corpus onnxruntime-1.29.0/onnxruntime.{aar,xcframework}
aar=$CORPUS/onnxruntime-1.29.0/onnxruntime.aar
unzip -v "$aar" >listing
mebibytes() { awk '{ printf "%.1f MiB", $1 / 1048576 }'; }
is_one_screen() { # FILE
    expect_between "$(wc -l <"$1")" 15 25 "lines in $1"
    expect_between "$(wc -L <"$1")" 40 80 "columns in $1"
}

sizeprof "$aar" --by binary -n 0 --format json >files.json
diff <(awk '$2 ~ /^(Defl|Stored)/ && $8 !~ /\/$/ { print $8, $1, $3 }' listing | sort) \
    <(jq -r '.rows[] | select(.name != "[folders]") | "\(.name) \(.file_bytes) \(.download_bytes)"' files.json | sort)
expect_equal "$(jq -r '"\(.file_bytes) \(.download_bytes)"' files.json)" "$(awk 'END { print $1, $2 }' listing)"

phone=$(awk '$8 ~ /arm64-v8a\/./ { sum += $3 } END { print sum }' listing)
echo '{"budgets": [{"binary": "*/arm64-v8a/*", "sum": true, "measure": "download", "max": "12 MB"}]}' >budget.json
sizeprof check "$aar" --budget budget.json --format json >check.json || true
expect_json check.json '.budgets[0] | [.status, .bytes, .limit_bytes]' "[\"fail\",$phone,12000000]"

sizeprof "$aar" >android.txt
is_one_screen android.txt
expect_text android.txt "Android arm64-v8a gets $(mebibytes <<<"$phone") to download"
expect_no_text android.txt "$(awk 'END { print $2 }' listing | mebibytes)"
for text in 'code for emulators' armeabi-v7a WebGPU telemetry 'TOP OPS'; do
    expect_text android.txt "$text"
done

sizeprof "$CORPUS/onnxruntime-1.29.0/onnxruntime.xcframework" >ios.txt
is_one_screen ios.txt
expect_no_text ios.txt 'code for emulators'
for text in 'iOS arm64: ' 'would be linked into an app' 'iOS simulator arm64' CoreML 'TOP OPS'; do
    expect_text ios.txt "$text"
done
