#!/usr/bin/env bash
# In a COFF library only code and data ship, and an import library holds stubs.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

odd coff_library
breakdown coff_library/z7.lib kind
expect_equal "$(row ship constants) $(row ship debug) $(row ship relocations) $(row ship symbols)" "12288 0 0 0"
breakdown coff_library/z7.lib symbol,kind
expect_equal "$(row ship alpha_table constants) $(row ship beta_table constants)" "4096 8192"

breakdown coff_library/import.lib kind,symbol
expect_json out.json '[.rows[] | select(.name == "code").rows[] | [.name, .ship_bytes]] | sort' '[["alpha_op",6],["beta_op",6]]'
