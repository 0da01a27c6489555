# shellcheck shell=bash
# Ops, versions and types, against what ONNX Runtime's own registry says of its kernels.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need_corpus onnxruntime-1.20.1/libonnxruntime.so onnxruntime-1.20.1-kernels
library=$CORPUS/onnxruntime-1.20.1/libonnxruntime.so
# The keys in a sequence of maps, which only ZipMap makes, are no tensors.
jq 'group_by(.op) | map({key: .[0].op, value: {
        versions: map(.range | [.[0], (if .[1] > 1000 then null else .[1] end)]) | unique,
        types: [.[].types[][] | sub("seq[(]map[(][a-z0-9]+,"; "") | scan("[A-Za-z0-9]+(?=[,)])") | ascii_downcase
            | {float: "float32", double: "float64"}[.] // .] | unique}}) | from_entries' \
    "$CORPUS/onnxruntime-1.20.1-kernels/kernels.json" >registry.json
offenders() { jq -r --slurpfile registry registry.json "\$registry[0] as \$known | [$2] | join(\" \")" "$1"; } # FILE FILTER

sizeprof ops "$library" --format json >ops.json
expect_equal "$(jq -c '[.ops[].op] | sort' ops.json)" "$(jq -c keys registry.json)" ops
# shellcheck disable=SC2016 # The variables are jq's.
{
    expect_equal "$(offenders ops.json '.ops[] | select((.versions | sort) != $known[.op].versions) | .op')" "" "wrong versions"
    expect_equal "$(offenders ops.json '.ops[] | select(.types and .types != $known[.op].types) | .op')" "" "wrong types"
    expect_between "$(jq '[.ops[] | select(.types | not)] | length' ops.json)" 0 5 "ops of unknown types"

    # A kernel without constraints takes any type.
    breakdown "$library" op,type
    expect_equal "$(offenders out.json '.rows[] | ($known[.name].types // []) as $taken | select($taken != [])
        | select([.rows[].name | select(startswith("[") | not)] - $taken != []) | .name')" "" "bytes of a type not taken"
}
