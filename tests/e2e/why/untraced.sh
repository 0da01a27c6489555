#!/usr/bin/env bash
# Where calls cannot be read, why does not say that nothing reaches a function.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang ld.lld
cat >fw.c <<'C'
__attribute__((noinline)) int helper(int x) { __asm__ volatile(""); return x; }
int reset(int x) { return helper(x) + 1; }
C
clang --target=powerpc-none-elf -O0 -ffunction-sections -c fw.c
ld.lld --gc-sections -e reset fw.o -o fw.elf
expect_status 0 sizeprof why fw.elf symbol=helper
expect_no_text stdout "No root reaches it"
grep -qE 'not known|entry point: reset' stdout || fail "neither a chain nor a doubt: $(cat stdout)"
