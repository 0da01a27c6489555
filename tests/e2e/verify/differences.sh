#!/usr/bin/env bash
# Outputs are compared by value, and a difference is blamed on the right library.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/verify/lib.sh
. "$TESTS/verify/lib.sh"

expect_verdict same "equal on the given inputs" "$LIBINFER" "$LIBINFER" --model "$CNN"
expect_json stdout .tolerance 0

faulty rounded 'for (int i = 0; i < 256; i++) y[i] = nextafterf(y[i], 0)'
expect_verdict same within "$LIBINFER" rounded.so --model "$CNN"
expect_verdict differs "is off by" "$LIBINFER" rounded.so --model "$CNN" --tolerance 0

faulty halved 'for (int i = 0; i < 256; i++) y[i] /= 2'
expect_verdict differs "(float32 [1,1,16,16]) is off by 0.5 of its largest value" "$LIBINFER" halved.so --model "$CNN"

faulty nan 'y[9] = NAN'
expect_verdict differs "has other values" "$LIBINFER" nan.so --model "$CNN" --tolerance 100
expect_verdict same equal nan.so nan.so --model "$CNN"

faulty random 'y[0] = getpid()'
expect_verdict "not run" "change from run to run" random.so "$LIBINFER" --model "$CNN" --tolerance 0
