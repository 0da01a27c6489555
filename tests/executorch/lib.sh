# shellcheck shell=bash
# Writes ExecuTorch models for tests.
need flatc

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
