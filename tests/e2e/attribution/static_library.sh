# shellcheck shell=bash
# In an archive, a kernel's global helpers count for its op, though each is an export.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >conv.c <<'C'
const char conv_weights[8192] = {1};
int allocate(int);
int conv_loop(int i) { return conv_weights[allocate(i)]; }
int conv_unused(int i) { return conv_loop(i) + 1; }
int make_Conv(int i) { return conv_loop(i); }
C
echo 'int make_Relu(int i) { return i > 0; }' >relu.c
cat >memory.c <<'C'
static const char pool[4096] = {1}, statistics[2048] = {2};
int allocate(int i) { return pool[i]; }
int report(int i) { return statistics[i]; }
C
cat >api.c <<'C'
int make_Conv(int), make_Relu(int), allocate(int);
static int (*const table[])(int) = {make_Conv, make_Relu};
int run(int i) { return table[i](allocate(i)); }
C
cc -c -O0 -ffunction-sections -fdata-sections conv.c relu.c memory.c api.c
ar rc lib.a ./*.o
echo '{"registrations": [{"symbol": "^make_(?<op>[A-Za-z]+)$"}]}' >rules.json
breakdown lib.a op,symbol --rules rules.json
expect_between "$(row ship Conv conv_weights)" 8192 8224
expect_between "$(row ship '[core]' pool)" 4096 4128
expect_between "$(row ship '[core]' statistics)" 2048 2080
breakdown lib.a op,symbol --rules rules.json --api run --api conv_unused
expect_between "$(row ship '[core]' conv_weights)" 8192 8224

# The same where the kernels share one section with the API.
grep -v make_Conv conv.c >loop.c
{ echo 'int conv_loop(int);'; grep make_Conv conv.c; cat api.c relu.c; } >registry.c
cc -c -O0 loop.c memory.c registry.c
ar rc plain.a loop.o memory.o registry.o
breakdown plain.a op,symbol --rules rules.json
expect_between "$(row ship Conv conv_weights)" 8192 8224
expect_between "$(row ship Relu make_Relu)" 8 200
