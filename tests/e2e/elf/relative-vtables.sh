#!/usr/bin/env bash
# Relative vtables have no relocations. Whatever a link with --gc-sections kept is reached, with or without names.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang++ ld.lld llvm-strip
cat >v.cc <<'C'
#define BODY(n) { static const volatile char table[n * 1000] = {n}; return table[i]; }
struct Node { virtual int load(int); virtual int run(int); virtual int pure(int) = 0; };
struct Sink { virtual int put(int); long pad; };
struct Leaf : Node, Sink { int run(int) override; int pure(int) override; int put(int) override; };
struct Shared : virtual Sink { virtual int own(int); int put(int) override; };
struct __attribute__((visibility("default"))) Open { virtual int call(int); };
int Node::load(int i) BODY(1)
int Leaf::run(int i) BODY(2)
int Leaf::pure(int i) BODY(3)
int Leaf::put(int i) BODY(4)
int Shared::own(int i) BODY(5)
int Shared::put(int i) BODY(6)
int Open::call(int i) BODY(7)
int Node::run(int i) BODY(8)
int Sink::put(int i) BODY(9)
#define API extern "C" __attribute__((visibility("default")))
API void *make_leaf() { return new Leaf; }
API void *make_shared() { return new Shared; }
API void *make_open() { return new Open; }
C
check() { # TARGET FLAG...
    clang++ --target="$1" "${@:2}" -O2 -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections \
        -fexperimental-relative-c++-abi-vtables -c v.cc
    ld.lld -shared --gc-sections v.o -o v.so
    llvm-strip v.so -o stripped.so
    for file in v.so stripped.so; do
        breakdown $file op
        expect_equal "$(row ship '[unreachable]')" 0 "unreachable bytes in $file for $*"
        sizeprof why $file symbol=make_shared --format json >why.json
        expect_between "$(jq .retained_ship_bytes why.json)" 11000 12000 "what Shared keeps in $file for $*"
    done
}
check aarch64-linux-android24 -frtti
check aarch64-linux-android24 -fno-rtti
check aarch64-linux-gnu -fno-rtti -fno-exceptions -fno-asynchronous-unwind-tables -fno-unwind-tables
check x86_64-linux-gnu -frtti
check x86_64-linux-gnu -fno-rtti
