#!/usr/bin/env bash
# Programs in Rust and Go get only what their own tools can follow, in those tools' spelling.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

need rustc go
echo 'fn main() { println!("{}", std::env::args().count()); }' >main.rs
rustc -O main.rs -o plain
advise plain
expect_json advice.json '[.advice[] | .compile // .cmake // empty]' '[]'
with_advice strip rustc -O main.rs -o stripped
expect_saving strip plain stripped
with_advice pack-relocations rustc -O main.rs -Cstrip=symbols -o packed
expect_saving pack-relocations stripped packed
./packed

echo '#[no_mangle] pub extern "C" fn count() -> usize { std::env::args().count() }' >lib.rs
rustc -O --crate-type staticlib lib.rs -o lib.a
advise lib.a
expect_no_text advice.json -flto
expect_no_text advice.json -g0

export GOCACHE=$PWD/cache CGO_ENABLED=0 GOFLAGS=-buildvcs=false
printf 'module example\n' >go.mod
printf 'package main\nfunc main() { println(1) }\n' >main.go
go build -o plain
advise plain
expect_json advice.json '[.advice[].id]' '["strip"]'
bash -c "$(advised strip how) -o stripped"
expect_saving strip plain stripped
expect_json advice.json .advice '[]'
