#!/usr/bin/env bash
# A diff's page lists what changed, colours it by growth, filters it, and fits a phone.
# shellcheck source=tests/page/lib.sh
. "$(dirname "$0")/../../page/lib.sh"

build() { # OUTPUT GROWS SHRINKS OTHER
    echo "char grows[$2] = {1}, shrinks[$3] = {1}, $4 = {1}, stays[8192] = {1};" |
        cc -shared -fPIC -x c -o "$1" -
}
build old.so 4096 4096 'goes[512]'
build new.so 8192 2048 'comes[1024]'
sizeprof diff old.so new.so --by symbol --filter kind=data --format html >page.html
browse diff page.html
