#!/usr/bin/env bash
# ONNX Runtime's page is under 5 MB, and predicts as the command does, optimizer rules and switches included.
# shellcheck source=tests/page/lib.sh
. "$(dirname "$0")/../../page/lib.sh"
need_corpus onnxruntime-1.20.1/libonnxruntime.so

sizeprof "$CORPUS/onnxruntime-1.20.1/libonnxruntime.so" -o page.html
expect_between "$(wc -c <page.html)" 1 5000000 'bytes in the page'
browse prediction page.html "$CORPUS/onnxruntime-1.20.1/libonnxruntime.so" 8 "$TESTS"/page/lists/*
