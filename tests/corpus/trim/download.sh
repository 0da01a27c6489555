#!/usr/bin/env bash
# The download that a plan says ONNX Runtime's unused ops take is within 15% of what gzip finds once they are trimmed.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
library=onnxruntime-1.18.0/linux/arm64/libonnxruntime.so.1.18.0
need_corpus $library
model=$TESTS/models/tiny_cnn/model.onnx

sizeprof reduce "$CORPUS/$library" --model "$model" --all-types --download -o plan >reduce.log
sizeprof trim "$CORPUS/$library" --model "$model" -o trimmed.so >trim.log
said=$(jq '.download_bytes - .predicted_download_bytes' plan/plan.json)
real=$(($(gzip -9 <"$CORPUS/$library" | wc -c) - $(gzip -9 <trimmed.so | wc -c)))
echo "said to save $said, saves $real"
expect_between "$said" $((real * 85 / 100)) $((real * 115 / 100))
