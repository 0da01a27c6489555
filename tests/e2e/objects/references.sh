#!/usr/bin/env bash
# Relocations give the references, across members and on any CPU, and each table goes to the item it serves.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

need clang llvm-ar
cat >api.c <<'C'
int helper(int);
static const char first[1000] = {1}, second[2000] = {2};
const char *volatile seen;
int api_first(int x) { seen = first; return helper(x) + 1; }
int api_second(int x) { seen = second; return x; }
C
cat >helper.c <<'C'
static const char weights[4000] = {3}, startup[3000] = {4};
extern const char *volatile seen;
int helper(int x) { seen = weights; return x; }
__attribute__((constructor)) static void enrol(void) { seen = startup; }
C
for target in {x86_64,i386,aarch64,riscv64,mips64el,s390x}-linux-gnu {arm,thumb}v7-linux-gnueabihf \
    {x86_64,i686,aarch64}-pc-windows-msvc {x86_64,i686}-w64-mingw32; do
    clang "--target=$target" -O0 -funwind-tables -ffunction-sections -fdata-sections -c api.c helper.c
    llvm-ar rc "$target.a" api.o helper.o
    breakdown "$target.a" symbol,op --api api_first
    expect_equal "$(jq -c '[.rows[] | select(.ship_bytes >= 1000) | [.name, .rows[0].name]] | sort' out.json)" \
        '[["first","[core]"],["second","[unreachable]"],["startup","[core]"],["weights","[core]"]]' "$target"
    breakdown "$target.a" symbol,kind
    expect_between "$(row file helper relocations)" 16 400 "relocations of helper on $target"
    expect_between "$(row file helper symbols)" 20 400 "symbols of helper on $target"
    [[ $target == i686* ]] || expect_between "$(row ship api_first unwind)" 8 80 "unwind data on $target"
done
