#!/usr/bin/env bash
# why tells how each static library is held, and what a relink without it saves, for every linker.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need arm-linux-gnueabihf-g++ ld.gold ld.lld mold
"$TESTS/fixtures/make-modules" arm bfd lld mold
CXX=g++ "$TESTS/fixtures/make-modules" native gold # Newer cross compilers come without gold.
shipped() { sizeprof "$1" --by section --format json | jq .ship_bytes; }
for linker in arm/{bfd,lld,mold} native/gold; do
    why() { sizeprof why "$linker.so" "module=$1" --map "$linker.map" --format json >why.json; }
    why libtrainer.a
    expect_json why.json '.held_by[0]' call
    expect_json why.json '.chains[0]' '["infer_run","train(int)"]'
    saved=$(($(shipped "$linker.so") - $(shipped "$linker-lean.so")))
    echo "$linker: retained $(jq .retained_ship_bytes why.json), a relink saves $saved"
    expect_between "$(jq .retained_ship_bytes why.json)" $((saved * 95 / 100)) $((saved * 105 / 100)) "$linker"
    why libtools.a
    expect_json why.json .held_by '["export","whole-archive"]'
    why libprofiler.a
    expect_json why.json .held_by '["initializer","whole-archive"]'
done
