#!/usr/bin/env bash
# Code that the linker discarded to address zero does not claim the firmware that is really there.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

odd firmware_at_zero
cd firmware_at_zero
breakdown fw.elf source,symbol
expect_equal "$(row ship beta.c)" 0
expect_between "$(row ship alpha.c alpha_op)" 10 100
expect_equal "$(row ship alpha.c alpha_table)" 4096
expect_equal "$(row ship boot.c ram_data)" 256
expect_equal "$(row ship boot.c log_names)" 0
expect_equal "$(nm -n fw.elf | grep -v '\$' | grep -c '^0000000[01] T alpha_op')" 1 "functions at zero"
