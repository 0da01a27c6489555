#!/usr/bin/env bash
# Names that the linker or a later tool has demangled give the same rows as mangled ones.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/wasm/lib.sh
. "$TESTS/wasm/lib.sh"

rows() { # FILE DIMENSION
    sizeprof "$1" --by "$2" --filter kind=code -n 0 --format json 2>/dev/null |
        jq -r '.rows[] | "\(.name) \(.ship_bytes)"' | sort
}

expect_same_rows() { # MANGLED DEMANGLED DIMENSION...
    for dimension in "${@:3}"; do
        diff <(rows "$1" "$dimension") <(rows "$2" "$dimension") || fail "$2 has other rows by $dimension"
    done
}

cat >shapes.cc <<'C'
#define KEPT __attribute__((noinline, used))
namespace lib {
struct Text { int length; };
template <class T> struct Box {
    T value;
    KEPT T get(const Text &text) const & { return value * text.length; }
    KEPT bool operator<(const Box &other) const { return value < other.value; }
    KEPT int operator()(Text text) { return text.length * 9; }
    KEPT Box *operator->() { return this + 3; }
    KEPT operator unsigned long() const { return value + 7; }
};
template struct Box<float>;
template struct Box<int>;
template <class T, int N> KEPT const Box<T> *scale(Box<T> &box, int (*by)(Text)) { return &box + N * by({}); }
template const Box<float> *scale<float, 3>(Box<float> &, int (*)(Text));
namespace { KEPT int hidden(Text *text) { return text->length * 5; } }
KEPT int outer(Text text, Box<float>) { return [&](int x) KEPT { return x * text.length; }(2) + hidden(&text); }
struct Left { virtual int left(); int a; };
struct Right { virtual int right(); };
struct Both : Left, Right { KEPT int right() override; };
int Both::right() { return a * 19; }
KEPT void *make(char *at) { static Both both; return at ? &both : nullptr; }
}
KEPT int global(lib::Text text) { return text.length * 13; }
KEPT int operators(int x) { return x * 17; }
C
cat >operators.cc <<'C'
#define KEPT __attribute__((noinline, used))
namespace lib {
template <class T> struct Box {};
struct Text {
    KEPT operator Box<int(int)>() const { return {}; }
    using callback = void (*)();
    KEPT operator callback() const { return nullptr; }
    template <class T> KEPT int operator()(T) { return 3; }
    template <class T> KEPT int operator->*(T) { return 5; }
};
#define BINARY(sign) template <class T> KEPT int operator sign(Text, Box<T>) { return sizeof #sign; } \
    template int operator sign(Text, Box<Box<float>>);
BINARY(<) BINARY(<<) BINARY(<=) BINARY(<<=) BINARY(==) BINARY(-) BINARY(>) BINARY(>>=)
template int Text::operator()(float);
template int Text::operator->*(float);
template <class T> KEPT int (*pick(T))(int) { return nullptr; }
template int (*pick(float))(int);
template <class T> KEPT T (&row(T *at))[3] { return *(T(*)[3])at; }
template double (&row(double *))[3];
KEPT int operator""_k(unsigned long long x) { return x; }
}
C
build_wasm operators.cc mangled.wasm "" --no-demangle
build_wasm operators.cc demangled.wasm ""
expect_same_rows mangled.wasm demangled.wasm template module type
build_wasm shapes.cc mangled.wasm "-fno-rtti -fno-threadsafe-statics" --allow-undefined --no-demangle
build_wasm shapes.cc demangled.wasm "-fno-rtti -fno-threadsafe-statics" --allow-undefined
expect_same_rows mangled.wasm demangled.wasm symbol template module type

# Rust's legacy names, as rustc, wasm-ld and wasm-bindgen leave them.
rust() { # OUTPUT FLAG NAME NAME
    printf '__attribute__((used)) int f%d(int x) __asm__("%s");\n' 1 "$3" 2 "$4" >rust.c
    echo 'int f1(int x) { return x * 3; } int f2(int x) { return x * x * 5; }' >>rust.c
    build_wasm rust.c "$1" "" "$2"
}
# shellcheck disable=SC2016 # The dollars are Rust's.
names=(_ZN4grid5cells5count17h0123456789abcdefE
    '_ZN56_$LT$grid..Cell$LT$T$GT$$u20$as$u20$core..fmt..Debug$GT$3fmt17hfedcba9876543210E')
rust rustc.wasm --no-demangle "${names[@]}"
rust linker.wasm --demangle "${names[@]}"
rust bindgen.wasm --no-demangle grid::cells::count::h1123456789abcdef.llvm.7 \
    '<grid::Cell<T> as core::fmt::Debug>::fmt::h1edcba9876543210'
rows rustc.wasm symbol >symbols
expect_text symbols '<grid::Cell<T> as core::fmt::Debug>::fmt '
expect_same_rows rustc.wasm linker.wasm symbol template module
expect_same_rows rustc.wasm bindgen.wasm symbol template module
