#!/usr/bin/env bash
# These builds were linked without their dead code, so nearly all that is left must be reached.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need_corpus onnxruntime-1.29.0
for library in "$CORPUS"/onnxruntime-1.29.0/{{android,linux}/*/libonnxruntime.so,macos/*/*.dylib,windows/*/onnxruntime.dll}; do
    breakdown "$library" kind,op 2>/dev/null
    echo "$library: $(row ship code '[unreachable]') of $(row ship code)"
    expect_between "$(row ship code '[unreachable]')" 0 $(($(row ship code) / 100)) "unreachable code in $library"
done
