#!/usr/bin/env bash
# A function pays for the alignment after it, but not for a hole such as `trim` leaves.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang ld.lld
function_of_100_bytes() { printf '.type %s, @function\n%s: .fill 100, 1, 0xc3\n.size %s, 100\n' "$1"{,,}; }
{
    echo '.p2align 12'
    function_of_100_bytes aligned
    echo '.p2align 10, 0xcc'
    function_of_100_bytes before_hole
    echo '.fill 5000, 1, 0xcc'
    function_of_100_bytes last
} >holes.s
clang --target=x86_64-linux-gnu -shared -nostdlib -fuse-ld=lld holes.s -o holes.so
breakdown holes.so symbol --filter section=.text
expect_equal "$(row ship aligned)" 1024 aligned
expect_equal "$(row ship before_hole)" 100 before_hole
expect_equal "$(row ship '[padding]')" 5000 hole
