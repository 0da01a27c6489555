#!/usr/bin/env bash
# What is said to be saved of the download is within 15% of what gzip finds after a real rebuild or link.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
need gzip strip

gzipped() { gzip -9 <"$1" | wc -c; }
once_stripped() { strip -o stripped.so "$1" && gzipped stripped.so; }
expect_close() { # WHAT SAID REAL
    echo "$1: said to save $2, saves $3"
    expect_between "$2" $(($3 * 85 / 100)) $(($3 * 115 / 100)) "$1"
}

build_infer full -DCMAKE_BUILD_TYPE=MinSizeRel
for count in 5 40 100; do
    list_ops | shuffle $count | sed -n "1,${count}p" | awk '{ print $1 ($2 ? ":" $2 : "") }' | xargs make_op_model >model.onnx
    sizeprof reduce full/lib/libinfer.so --model model.onnx --download -o plan >reduce.log
    build_infer reduced -C plan/infer.cmake
    expect_close "$count ops" "$(jq '.download_bytes - .predicted_download_bytes' plan/plan.json)" \
        $(($(once_stripped full/lib/libinfer.so) - $(once_stripped reduced/lib/libinfer.so)))
done

advised() { # FILE ID
    sizeprof advise "$1" --download -f json | jq --arg id "$2" '.advice[] | select(.id == $id).saves_download_bytes'
}
expect_close strip "$(advised full/lib/libinfer.so strip)" \
    $(($(gzipped full/lib/libinfer.so) - $(once_stripped full/lib/libinfer.so)))
