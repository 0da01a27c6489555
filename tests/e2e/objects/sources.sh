#!/usr/bin/env bash
# Members get their sources from DWARF, or else from their symbol tables.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir src
echo 'const char alpha_table[4096] = {1}; int alpha(int i) { return alpha_table[i]; }' >src/alpha.c
echo 'const char beta_table[8192] = {1}; int beta(int i) { return beta_table[i]; }' >src/beta.c
gcc -O2 -g -c src/alpha.c
gcc -O2 -c src/beta.c
ar rc both.a alpha.o beta.o
breakdown both.a kind,source
expect_json out.json '[.rows[] | select(.name == "constants").rows[] | [(.name | sub(".*/"; "")), .ship_bytes]]' \
    '[["beta.c",8192],["alpha.c",4096]]'
expect_json out.json '[.rows[] | select(.name == "debug").rows[].name | endswith("alpha.c")]' '[true]'
