#!/usr/bin/env bash
# Symbols that c++filt prints alike are one row, however their mangled names differ.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
names=(
    _ZN4PoolC1Ev _ZN4PoolC2Ev _ZN4PoolD0Ev _ZN4PoolD2Ev _ZThn8_N4Pool3runEv _ZThn16_N4Pool3runEv
    table _ZL5table _ZN3opsL3addEv _ZN3ops3addEv _ZZ4mainE1x _ZZ4mainE1x_0 _Z4packIIiEEvDpT_ _Z4packIJiEEvDpT_
    _Z4tileILi4EEvv _Z4tileILi8EEvv _Z4fC1Ev _Z4fC2Ev _ZN4AVX23addEv _ZN6AVX5123addEv
    _Z3putIiEiT_ _Z3putIiEii _Z4takeIRiEvOT_ _Z4takeIRiEvRT_ _Z1fIiE1BIXsr1AIT_E1xEEv _Z1fIiE1BIXsr1AIT_EE1xEEv
)
for name in "${names[@]}"; do printf '.data\n.type %s, @object\n%s: .fill 64, 1, 1\n.size %s, 64\n' "$name"{,,}; done >names.s
cc -shared -nostdlib names.s -o names.so
breakdown names.so symbol --filter section=.data
while read -r count name; do
    expect_equal "$(row ship "$name")" $((64 * count)) "$name"
done < <(c++filt "${names[@]}" | sort | uniq -c)
