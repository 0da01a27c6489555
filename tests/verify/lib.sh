# shellcheck shell=bash
# For tests that run models. Source tests/lib.sh first.
# shellcheck disable=SC2034 # For the tests.
CNN=$TESTS/models/tiny_cnn/model.onnx
LIBINFER=$BUILD/lib/libinfer.so

# Builds NAME.so: libinfer with a fault.
faulty() { # NAME C_STATEMENTS
    cc -shared -fPIC -I "$ROOT" -DFAULT="$2" -o "$1.so" "$TESTS/verify/faulty.c" "$LIBINFER" \
        -Wl,-rpath,"$BUILD/lib" -ldl -lm
}

# Every model must get this status, with this text in its detail. Leaves the answer in ./stdout.
expect_verdict() { # STATUS TEXT VERIFY_ARG...
    local exit_status=1
    [ "$1" != same ] || exit_status=0
    expect_status $exit_status sizeprof verify "${@:3}" --format json
    jq -e --arg status "$1" --arg text "$2" \
        '.models | length > 0 and all(.status == $status and (.detail | contains($text)))' stdout >/dev/null ||
        fail "expected '$1' with '$2': $(jq -c '.models[]' stdout)"
}

# Trims a library into ./small.so. The models must give the same bits on it, and LACKING_MODEL the framework's
# own error, which has this text.
expect_safe_trim() { # LIBRARY LACKING_MODEL ERROR_TEXT TRIM_FLAG MODEL...
    echo "$1 $4"
    sizeprof trim "$1" "$4" -o small.so --model "${@:5}" >/dev/null
    cmp -s "$1" small.so && fail "nothing was trimmed"
    expect_verdict same equal "$1" small.so --tolerance 0 --model "${@:5}"
    expect_verdict failed "$3" "$1" small.so --model "$2"
    expect_no_text stdout crashed
}
