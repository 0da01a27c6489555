#!/usr/bin/env bash
# Each of ExecuTorch's ops gets its own bytes, whether its table is data or is filled in by code in any order.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/executorch/lib.sh
. "$TESTS/executorch/lib.sh"
need clang++ ld.lld aarch64-linux-gnu-g++ arm-linux-gnueabihf-g++

{
    echo aten::add.out 1 aten::add.Scalar_out 2 aten::mul.out 3 executorch_prim::et_view.default 4 aten::sym_numel 5
    echo mine::op.out 6 quantized_decomposed::add.out 7 quantized_decomposed::mul.out 8
    number=10
    for op in {a,b,c}{0..5}; do echo "aten::$op.out $((number++))"; done
} | xargs -n2 | sort >expected

check() { # INPUT WHAT
    sizeprof "$1" --by op -n 0 --format json 2>/dev/null |
        jq -r '.rows[] | select(.name | startswith("[") | not) | "\(.name) \(.ship_bytes / 1024 | floor)"' | sort >found
    diff expected found || fail "$2"
}

while read -ra compiler; do
    library lib.so "${compiler[@]}"
    check lib.so "${compiler[*]}"
done <<'END'
g++ -O2 -DCONSTEXPR=constexpr -s
g++ -O2
clang++ -O2 -s
clang++ -Oz -s --target=aarch64-linux-gnu -fuse-ld=lld -Wno-unused-command-line-argument
arm-linux-gnueabihf-g++ -Os -s
aarch64-linux-gnu-g++ -O2 -s
END
expect_status 0 sizeprof lib.so --by op
expect_text stderr "not from symbols"
expect_no_text stderr versions # Its ops have none.
sizeprof save lib.so -o saved.json
check saved.json "a saved report"
