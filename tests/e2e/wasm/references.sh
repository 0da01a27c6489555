#!/usr/bin/env bash
# Calls, slots and addresses keep their targets alive, in each way of linking; a mere number does not.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/wasm/lib.sh
. "$TESTS/wasm/lib.sh"

check() { # FILE
    expect_dead "$1" unused
    expect_retained "$1" by_call by_call helper
    expect_between "$(jq .retained_ship_bytes why.json)" 3000 3200 "what by_call retains in $1"
    expect_retained "$1" by_table by_table row0 row1 row2 row3
    expect_retained "$1" by_constant by_constant callback
}

build_wasm "$TESTS/wasm/pointers.c" plain.wasm "" --no-gc-sections
check plain.wasm
expect_json why.json .confidence.references estimated

# An optimizer takes out the padding that shows what the linker filled in.
build_wasm "$TESTS/wasm/pointers.c" packed.wasm "" --no-gc-sections --compress-relocations --strip-debug
check packed.wasm

# Relocations mark each pointer, and name the variables.
build_wasm "$TESTS/wasm/pointers.c" marked.wasm "" --no-gc-sections --emit-relocs
expect_dead marked.wasm unused
expect_retained marked.wasm by_call by_call helper weights
expect_retained marked.wasm by_table by_table row0 row1 row2 row3 table
# Variables that start as zero take bytes only where the linker writes their segment, as newer ones do here.
zeroed=$(wasm-objdump -x -j Data marked.wasm | sed -n 's/.*<\.bss>.*/hook/p')
expect_retained marked.wasm by_constant by_constant callback ${zeroed:+"$zeroed"}
expect_json why.json .confidence.references exact

expect_status 2 sizeprof reduce marked.wasm --target link --api by_call -o plan
expect_text stderr --export=NAME

# Those of another build are ignored.
sed 's/return weights\[a\]/return weights[a * a + 9]/' "$TESTS/wasm/pointers.c" >other.c
build_wasm other.c stale.wasm "" --no-gc-sections
start=$(wasm-objdump -h marked.wasm | sed -n '/"linking"/{x;s/.* end=\(0x[0-9a-f]*\) .*/\1/p};h')
tail -c +$((start + 1)) marked.wasm >>stale.wasm
breakdown stale.wasm op 2>/dev/null
expect_json out.json '[.warnings[] | select(test("relocations do not fit"))] | length' 1
expect_json out.json .confidence.references estimated

build_wasm "$TESTS/wasm/pointers.c" wide.wasm --target=wasm64 --no-gc-sections -mwasm64
check wide.wasm

# Passive segments, which the start function copies to their places.
build_wasm "$TESTS/wasm/pointers.c" threads.wasm "-matomics -mbulk-memory" --no-gc-sections --shared-memory \
    --import-memory --max-memory=1048576
expect_retained threads.wasm by_table by_table row0 row1 row2 row3
expect_retained threads.wasm by_call by_call helper
expect_between "$(jq .retained_ship_bytes why.json)" 3000 3200 "what by_call retains with threads"

build_wasm "$TESTS/wasm/pointers.c" side.wasm "--target=wasm32-emscripten -fPIC -fvisibility=hidden" \
    --no-gc-sections --experimental-pic -shared
check side.wasm
expect_json why.json .confidence.references exact

# Only its lack of padding tells the 1 that is stored here from the slot of the callback.
cat >alike.c <<'C'
static int callback(int a) { return a * 77; }
static int volatile count;
static int (*volatile hook)(int);
__attribute__((noinline)) static void install(void) { hook = callback; }
__attribute__((noinline)) static void reset(void) { count = 1; }
__attribute__((visibility("default"))) void start(void) { install(), reset(), install(), reset(); }
C
build_wasm alike.c alike.wasm ""
expect_retained alike.wasm install callback install

# Two numbers point into `rows`, ahead of its slot: 4096, and the address of `sizes` less a bias.
cat >numbers.c <<'C'
#define APART __attribute__((noinline)) static
static int handler(int a) { return a * 77; }
static int volatile sink;
static const struct row { int unused[1040]; int (*run)(int); } rows[] = {{{99}, handler}};
static const char sizes[] = {11, 22, 33, 44, 55};
APART int dispatch(int a) { const struct row *volatile first = rows; return first->run(a); }
APART int biased(int a) { return sizes[a - 7]; }
APART void flag(void) { sink = 4096; }
__attribute__((visibility("default"))) int start(int a) { return flag(), dispatch(a) + biased(a); }
C
build_wasm numbers.c numbers.wasm "" --compress-relocations --strip-debug
expect_retained numbers.wasm dispatch __stack_pointer dispatch handler
