#!/usr/bin/env bash
# Every command answers from a saved report as it does from the binary.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cp "$BUILD/lib/libinfer.so" lib.so
model=$TESTS/models/tiny_cnn/model.onnx
mkdir binary report
cp lib.so binary/input
sizeprof save lib.so -o report/input
sizeprof save binary/input --jobs 1 -o again
cmp report/input again
sizeprof save report/input -o again
cmp report/input again
expect_status 0 sizeprof save lib.so --rules infer --api 'infer_*' -o again
expect_text stderr "does not hold --rules"
cmp report/input again
jq -e . report/input >/dev/null
echo '{"budgets": [{"max": "100 MiB"}, {"op": "Conv", "max": "1 MiB"}]}' >budget.json
while read -r -a command; do
    # A plan records where its library is, and a report has no code to trim.
    for side in binary report; do
        (cd $side && sizeprof "${command[@]}" 2>&1 | sed "s|$PWD/input|input|; "'s|{"name":"trim"[^}]*},||' >out)
    done
    cmp binary/out report/out || fail "${command[*]}: $(diff binary/out report/out | head)"
done <<COMMANDS
input
input --by section --format json
input --by op,type,module,kind -n 0 --format json
input --by symbol,template,namespace,source,inline,object,segment,arch -n 0 --format csv
input --by op --api infer_run* --model $model
why input op=Conv --format json
advise input --format json
check input --budget ../budget.json
reduce input --model $model -o plan --format json
diff input ../lib.so --by symbol
COMMANDS
