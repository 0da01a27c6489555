#!/usr/bin/env bash
# Rust's names read as in the source, in both manglings, and crates are modules.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need rustc
cat >dep.rs <<'RS'
#![no_std]
pub struct Grid(pub u32);
pub trait Run { fn start(&self) -> u32; fn finish(&self) -> u32; }
impl Run for Grid {
    #[inline(never)] fn start(&self) -> u32 { unsafe { core::arch::asm!(".fill 3000,1,0") }; self.0 }
    #[inline(never)] fn finish(&self) -> u32 { unsafe { core::arch::asm!(".fill 5000,1,0") }; self.0 }
}
#[inline(never)] pub fn widen<T>(x: T) -> T { unsafe { core::arch::asm!(".fill 7000,1,0") }; x }
RS
echo '#![no_std] pub fn run(n: u8) -> (f32, i8) { (dep::widen(n as f32), dep::widen(n as i8)) }' >app.rs
build() { # FLAG...
    rustc --edition 2021 -O -g --crate-type lib --emit obj,link "$@" dep.rs
    rustc --edition 2021 -O -g --crate-type lib --emit obj "$@" app.rs --extern dep=libdep.rlib
}
for mangling in -Cpanic=unwind -Csymbol-mangling-version=v0; do # The first changes nothing.
    build $mangling
    breakdown dep.o module,symbol,kind
    expect_between "$(row ship dep '<dep::Grid as dep::Run>::start' code)" 3000 3032
    expect_between "$(row ship dep '<dep::Grid as dep::Run>::finish' code)" 5000 5032
    breakdown app.o module,kind
    expect_between "$(row ship dep code)" 14000 14064 "a generic function, compiled in another crate"

    # Other metadata gives every name and unit another hash.
    mv app.o old.o
    build $mangling -Cmetadata=other
    for dimension in symbol template namespace module source; do
        sizeprof diff old.o app.o --by $dimension --format json >diff.json
        expect_json diff.json '[.rows[] | select(.status or (.ship_bytes | fabs > 32)).name]' '[]'
    done
done
breakdown app.o template,symbol,kind
expect_between "$(row ship 'dep::widen::<>' 'dep::widen::<f32>' code)" 7000 7032
