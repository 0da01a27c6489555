#!/usr/bin/env bash
# The same project gives the same sources wherever it is checked out and built.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

need gcc
build() { # PROJECT BUILD_FOLDER PREFIX: the compiler is given PREFIX/io/read.c
    mkdir -p "$1/io" "$1/net" "$2"
    echo 'int read_it(int x) { return x + 1; }' >"$1/io/read.c"
    echo 'int send_it(int x) { return x + 2; }' >"$1/net/send.c"
    (cd "$2" && gcc -g -shared -nostdlib "$3/io/read.c" "$3/net/send.c" -o lib.so)
    breakdown "$2/lib.so" source
    expect_json out.json '[.rows[].name | select(startswith("[") | not)] | sort' '["io/read.c","net/send.c"]'
}
build first first .
build second second/build ..
build third third/build "$PWD/third"
build deep/fourth build-fourth "$PWD/deep/fourth"
