#!/usr/bin/env bash
# The four hidden files that Paddle-Lite's opt writes are one model.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir records
echo conv2d >records/.tailored_ops_list
echo conv_op.cc >records/.tailored_ops_source_list
echo conv2d,kARM,kFP16,kNCHW,def >records/.tailored_kernels_list
expect_status 2 sizeprof ops records
expect_text stderr .tailored_kernels_source_list

echo conv_compute.cc >records/.tailored_kernels_source_list
for path in records records/.tailored_ops_list; do
    sizeprof ops "$path" --format json >out.json
    expect_json out.json '[.models[0].format, (.ops[] | .op, .types)]' '["paddle-lite","conv2d",["float16"]]'
done
