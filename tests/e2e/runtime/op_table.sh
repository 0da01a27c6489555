#!/usr/bin/env bash
# The manual's table of ops is the one that the build generates, with the ops of the same types in one row.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"

awk -F ' *[|] *' 'NR > 2 {
    types = $3
    sub(/float32 float64 float16/, "floats", types)
    sub(/int8 int16 int32 int64 uint8 uint16 uint32 uint64/, "integers", types)
    sub(/float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz float4e2m1 int4 uint4 int2 uint2/, "narrow", types)
    if (!(types in ops)) order[++count] = types
    ops[types] = ops[types] " " $2
} END {
    for (i = 1; i <= count; i++) print "| " order[i] " |" ops[order[i]] " |"
}' "$BUILD/runtime/generated/ops.md" >expected

sed -n '/^| Types | Ops |/,/^$/p' "$ROOT/docs/libinfer.md" | grep '^|' | tail -n +3 | diff - expected ||
    fail "bring the table of ops in docs/libinfer.md up to date, as this diff shows"
