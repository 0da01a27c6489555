#!/usr/bin/env bash
# A script that knows only plan.json can run the recipe, and finds the library where the plan says.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
sizeprof reduce --target infer --model "$TESTS/models/tiny_cnn/model.onnx" -o 'my plan' >/dev/null
jq --arg plan "$PWD/my plan" --arg source "$ROOT/runtime" --arg build "$PWD/my build" '.recipe
    | .commands[] |= map(if . == "{arguments}" then "-DCMAKE_BUILD_TYPE=None", "-GNinja" else . end)
    | (.. | strings) |= (sub("^{plan}"; $plan) | sub("^{source}"; $source) | sub("^{build}"; $build))' \
    'my plan/plan.json' >recipe.json
jq -r '.commands[] | @sh' recipe.json | sh -e >build.log
sizeprof "$(jq -r '.artifacts[0]' recipe.json)" --by op -n 0 --format json >out.json
expect_json out.json '[.rows[].name | select(startswith("[") | not)] | sort' "$(jq -c '[.keep[].op]' 'my plan/plan.json')"
