#!/usr/bin/env bash
# A budget that cannot be judged exits with 2, and one saved on Windows reads the same.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
toy lib.so
strip -o stripped.so lib.so
refuses() { # TEXT LIMITS [FILE [FLAG...]]
    echo "{\"budgets\": [$2]}" >budget.json
    expect_refusal "$1" sizeprof check "${3:-lib.so}" --budget budget.json "${@:4}"
    expect_text stderr budget.json
}
refuses "did you mean 'max'" '{"maxx": 1}'
refuses "did you mean 'Conv'" '{"op": "conv", "max": "1 MB"}'
refuses "matches 'Gemm'" '{"op": ["Conv", "Gemm"], "max": "1 MB"}'
refuses "matches nothing" '{"op": "Conv", "type": "int8", "max": "1 MB"}'
refuses "did you mean 'debug'" '{"kind": "debgu", "max": 0}'
refuses "did you mean 'debug'" '{"kind": "debug.", "max": 0}'
refuses "did you mean 'Conv'" '{"op": "CONV", "max": 0}'
for versioned in Conv-11 Conv2 Conv:11 'Conv (opset 11)' ai.onnx:Conv_v11; do
    refuses "did you mean 'Conv'" "{\"op\": \"$versioned\", \"max\": 0}"
done
refuses --baseline '{"max_growth": "2%"}'
refuses "no ops can be found" '{"op": "Conv", "max": 0}' stripped.so
refuses "cannot compare by op: stripped.so" '{"op": "Conv", "max_growth": 0}' lib.so --baseline stripped.so
refuses "is stripped" '{"symbol": "conv_weights", "max": 0}' stripped.so
refuses "no sources can be found" '{"source": "*/test/*", "max": 0}' stripped.so
refuses "sets no limit" '{"op": "Conv"}'
refuses "has no budgets" ''
refuses "given twice" '{"max": 1, "max": "1 GB"}'
refuses "must be whole bytes" '{"max": -1}'
refuses "is not a size" '{"max": "1,5 MB"}'
refuses "is not a size" '{"max": "900K"}'
refuses max_growth '{"max": "2%"}'
refuses '"2%"' '{"max_growth": 0.02}'
refuses "line 2, column 9" $'\n{"max": nine}'

echo '{"budgets": [{"op": "Gemm", "max": 0}, {"op": "Conv", "max": "9 KiB"}]}' >clean.json
sizeprof check lib.so --budget clean.json >expected
printf '\xef\xbb\xbf\r\n{ "budgets" :\r\n\r\n[{"op":"Gemm","max":"0"},\t{"max":" 9kib ","op":" Conv"}]}\r\n' >"mon büdget.json"
sizeprof check lib.so --budget "mon büdget.json" | cmp - expected
