#!/usr/bin/env bash
# ONNX's node tests give the same bits on a library trimmed for their ops, wherever the original runs them.
# It tries a seeded sample of the sets of ops. SETS=1000 tries all, and LIBRARY names another library.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/verify/lib.sh
. "$TESTS/verify/lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
need_corpus onnxruntime-1.18.0
need_node_cases
library=${LIBRARY:-$CORPUS/onnxruntime-1.18.0/linux/x64/libonnxruntime.so.1.18.0}

# A line for each set of ops, with the tests that have just those.
for model in "$NODE_CASES"/*/model.onnx; do
    printf '\n%s ' "$model"
    sizeprof ops "$model" --format csv | awk -F , 'NR > 1 { printf "%s,", $1 }'
done | awk 'NF { tests[$2] = tests[$2] " " $1 } END { for (ops in tests) print tests[ops] }' | sort |
    shuffle "${SEED:-1}" | sed -n "1,${SETS:-6}p" >sets

verify() { # SMALLER MODEL...
    sizeprof verify "$library" "$1" --model "${@:2}" --format json || [ $? = 1 ]
}

: >answers
while read -ra models; do
    # trim refuses a model that the library lacks a kernel for, but must take the others.
    if ! sizeprof trim "$library" --model "${models[@]}" -o small.so >trim.log 2>&1; then
        mapfile -t models < <(verify "$library" "${models[@]}" | jq -r '.models[] | select(.status == "same").model')
        [ ${#models[@]} -gt 0 ] || continue
        sizeprof trim "$library" --model "${models[@]}" -o small.so >trim.log 2>&1 || {
            printf 'refused\t%s\t%s\n' "${models[0]}" "$(head -1 trim.log)" | tee -a answers
            continue
        }
    fi
    verify small.so "${models[@]}" | jq -r '.models[] | [.status, .model, .detail] | @tsv' | tee -a answers
done <sets

cut -f 1 answers | sort | uniq -c
if grep -v '^same\|^not run' answers; then fail "a trimmed library is wrong"; fi
expect_between "$(grep -c ^same answers)" 1 10000 "models that ran"
