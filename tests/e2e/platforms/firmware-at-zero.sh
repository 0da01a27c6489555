#!/usr/bin/env bash
# Firmware at address zero, where discarded code seems to lie too.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/platforms/graph.sh
. "$TESTS/platforms/graph.sh"
odd firmware_at_zero
firmware=firmware_at_zero/fw.elf
breakdown $firmware source
expect_json out.json '[.rows[] | select(.name | endswith("beta.c")).ship_bytes] | add // 0' 0
breakdown $firmware section
expect_equal "$(row file .lognames) $(row ship .lognames) $(row vm .lognames)" "2048 0 0"
breakdown $firmware symbol
expect_equal "$(row ship ram_data) $(row vm ram_data)" "256 256"
expect_equal "$(row ship ram_zero) $(row vm ram_zero)" "0 1024"
expect_json out.json '[.rows[] | select(.ram_bytes > 0) | [.name, .ram_bytes]] | sort | map(select(.[0] | startswith("ram_")))' \
    '[["ram_data",256],["ram_zero",1024]]'
read -r text data bss _ < <(llvm-size $firmware | tail -1)
expect_json out.json '[.ship_bytes, .ram_bytes]' "[$((text + data)),$((data + bss))]"
sizeprof save $firmware -o fw.report >/dev/null
expect_status 0 sizeprof fw.report --by section
grep -q 'FLASH  *RAM' stdout || fail "flash and RAM are not side by side: $(cat stdout)"
walk $firmware
expect_reached reset alpha_op alpha_table alpha_sink ram_data ram_zero
