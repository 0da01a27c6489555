#!/usr/bin/env bash
# A diff adds up, marks what came and went, and is quiet about what did not change.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
changes() { # OLD NEW DIMENSIONS
    sizeprof diff "$1" "$2" --by "$3" --format json "${@:4}" >out.json
}
toy old.so
toy new.so -DEXTRA -DRELU=1000
changes old.so new.so op,symbol,kind
expect_equal "$(row ship Conv extra_table constants)" 4096
expect_equal "$(row ship Relu relu_table constants)" -1000
expect_json out.json '[.file_bytes, ([.rows[].file_bytes] | add)] | unique' "[$(($(wc -c <new.so) - $(wc -c <old.so)))]"
expect_json out.json '[.rows[].file_bytes | fabs] | . == (sort | reverse)' true
expect_json out.json '[.. | .name? // empty] | index("conv_weights")' null
changes old.so new.so symbol --filter kind=constants
expect_json out.json '[.rows[] | [.name, .old.ship_bytes, .new.ship_bytes, .status]]' \
    '[["extra_table",0,4096,"added"],["relu_table",2000,1000,null]]'
sizeprof diff new.so old.so --by symbol --filter kind=constants >out
grep -qE '4.00 KiB +0 B +-4.00 KiB +removed .* extra_table' out || fail "$(cat out)"

changes old.so old.so op,symbol
expect_json out.json '[.rows, .file_bytes]' '[[],0]'

# Changes that cancel out within an op still show.
toy moved.so -DINT8=700
changes old.so moved.so op,symbol --filter kind=constants
expect_json out.json '[.rows[] | [.name, .ship_bytes, [.rows[].ship_bytes]]]' '[["Add",0,[200,-200]]]'

odd clone_suffixes
changes clone_suffixes/release.o clone_suffixes/minsize.o symbol --filter kind=code
expect_json out.json '[.rows[] | select(.status or (.ship_bytes | fabs) > 64)]' '[]'
