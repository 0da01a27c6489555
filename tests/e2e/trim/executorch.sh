#!/usr/bin/env bash
# A trimmed ExecuTorch still starts, and does not know the ops that are gone.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/executorch/lib.sh
. "$TESTS/executorch/lib.sh"
need qemu-aarch64 aarch64-linux-gnu-g++

cat >main.c <<'C'
#include <stdio.h>
int Java_run(const char *name);
int main(int count, char **names) { while (*++names) printf("%d ", Java_run(*names)); }
C
pte_of model aten::add.out aten::b2.out
mkdir small

check() { # TRIPLE EMULATOR FLAG...
    library lib.so "$1-g++" -O2 -DCONSTEXPR=constexpr "${@:3}"
    "$1-gcc" main.c -L. -l:lib.so -o main
    sizeprof trim lib.so --model model.pte -o small/lib.so --format json >out.json
    expect_json out.json '.kept_ops | join(" ")' \
        'aten::add.out aten::b2.out aten::sym_numel executorch_prim::et_view.default mine::op.out'
    local ops=(aten::add.out aten::b2.out aten::mul.out aten::c5.out quantized_decomposed::add.out mine::op.out)
    expect_equal "$(QEMU_LD_PREFIX=/usr/$1 LD_LIBRARY_PATH=. "$2" ./main "${ops[@]}")" "1 18 3 27 7 6 "
    expect_equal "$(QEMU_LD_PREFIX=/usr/$1 LD_LIBRARY_PATH=small "$2" ./main "${ops[@]}")" "1 18 -1 -1 -1 6 " "$*"
    expect_equal "$(sizeprof ops small/lib.so --format json | jq -c '[.ops[].op]')" "$(jq -c .kept_ops out.json)"
}
check aarch64-linux-gnu qemu-aarch64 -s
check x86_64-linux-gnu env
expect_between "$(jq .cleared_bytes out.json)" $((335 * 1024)) $((337 * 1024)) # The ops' numbers add up to that.
expect_json out.json .verify_command null

# With its first letter gone, one name would be another's.
mkdir -p other/executorch
sed 's/"mine::op.out"/"ten::mul.out"/' "$TESTS/executorch/library.cc" >other/executorch/library.cc
TESTS=$PWD/other library lib.so g++ -O2 -DCONSTEXPR=constexpr
sizeprof trim lib.so --model model.pte -o small/lib.so >/dev/null
expect_equal "$(LD_LIBRARY_PATH=small ./main ten::mul.out aten::mul.out aten::c5.out)" "6 3 -1 "

# A kernel that is exported stays, and the output says so.
sed 's/static int look_up/API __attribute__((noipa)) int look_up/' "$TESTS/executorch/library.cc" >other/executorch/library.cc
TESTS=$PWD/other library lib.so g++ -O2 -DCONSTEXPR=constexpr
expect_status 0 sizeprof trim lib.so --model model.pte -o small/lib.so
expect_text stdout "Exported functions that serve only the ops that are gone: 21."

library lib.so aarch64-linux-gnu-g++ -O1
expect_status 2 sizeprof trim lib.so --model model.pte -o small/lib.so
expect_text stderr "its code hands the kernels over"
