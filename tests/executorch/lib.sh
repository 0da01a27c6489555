# shellcheck shell=bash
# Makes ExecuTorch models, and libraries like ExecuTorch's, for tests.
need flatc

library() { # OUTPUT COMPILER [ARGUMENT...]
    local source=$TESTS/executorch/library.cc flags=(-std=c++17 -fPIC -fvisibility=hidden -fno-exceptions)
    "${@:2}" "${flags[@]}" -w -DRUNTIME -c "$source" -o runtime.o
    "${@:2}" "${flags[@]}" -shared -ffunction-sections -fdata-sections -Wl,--gc-sections "$source" runtime.o \
        ${BACKEND:+"$TESTS/executorch/backend.cc"} -o "$1"
}

pte() { # NAME, with the program as JSON on stdin: writes NAME.pte
    cat >"$1.json"
    flatc --binary "$TESTS/executorch/program.fbs" "$1.json"
}

# A model that calls each op once, on float32. A word without :: is a backend.
pte_of() { # NAME WORD...
    jq -n '$ARGS.positional as $words | [$words[] | select(contains("::"))] as $ops | {methods: [{
        values: [{is_type: "Tensor", is: {type: 6}}],
        operators: [$ops[] | split(".") | {name: .[0], overload: (.[1] // "")}],
        backends: [($words - $ops)[] | {id: .}],
        chains: [{instructions: [$ops | keys[] | {does_type: "Kernel", does: {index: ., args: [0]}}]}]}]}' \
        --args "${@:2}" | pte "$1"
}
