#!/usr/bin/env bash
# --model splits each row into needed and droppable bytes, and a missing op exits with 1.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
toy lib.so
echo Relu >relu.txt
echo Add >add.txt
split() { jq -c --arg name "$1" '.rows[] | select(.name == $name) | [.needed_ship_bytes, .droppable_ship_bytes]' out.json; }
breakdown lib.so symbol --model relu.txt --filter kind=constants
expect_equal "$(split conv_weights)" '[0,8000]'
expect_equal "$(split common_table)" '[3000,0]'
expect_json out.json .droppable_ship_bytes 9500
breakdown lib.so symbol --model relu.txt add.txt --filter kind=constants
expect_json out.json .droppable_ship_bytes 8000
sizeprof --model relu.txt add.txt lib.so --by symbol --filter kind=constants --format json | cmp - out.json

breakdown lib.so op --model relu.txt
sizeprof reduce lib.so --model relu.txt -o plan >/dev/null
expect_json out.json .needed_ship_bytes "$(jq .predicted_ship_bytes plan/plan.json)"
echo Rleu >typo.txt
expect_status 1 sizeprof lib.so --model typo.txt
expect_text stderr Relu
strip lib.so
expect_refusal "has no ops" sizeprof lib.so --model relu.txt
