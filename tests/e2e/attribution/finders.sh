# shellcheck shell=bash
# Rules choose the finders, and what each finds is merged.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >lib.c <<'C'
typedef int kernel(int);
void register_op(const char *name, kernel *run);
#define KERNEL(name, size) static const char name##_weights[size] = {1}; int name(int i) { return name##_weights[i]; }
#define OWN __attribute__((visibility("hidden")))
kernel make_Add;
OWN kernel in_row_1, in_row_2, in_call_1, in_call_2;
KERNEL(make_Add, 1024) KERNEL(in_row_1, 2048) KERNEL(in_row_2, 4096) KERNEL(in_call_1, 8192) KERNEL(in_call_2, 16384)
static const struct { kernel *run; long version; const char *name; } rows[] = {{in_row_1, 1, "Mul"}, {in_row_2, 1, "Sub"}};
static kernel *volatile const named[] = {make_Add};
int run(int i) {
    register_op("Conv", in_call_1);
    register_op(SECOND_NAME, in_call_2);
    return rows[i].run(i) + named[i](i);
}
C
cat >rules.json <<'JSON'
{"roots": "run", "registrations": [
  {"finder": "symbol", "symbol": "^make_(?<op>\\w+)$"},
  {"finder": "table", "text": "^(?<op>[A-Z]\\w+)$", "name_column": 1},
  {"finder": "call", "text": "^(?<op>[A-Z]\\w+)$", "registrar": "^register_op$"}]}
JSON
cc -O1 -w -shared -fPIC -s -DSECOND_NAME='"Relu"' lib.c -o lib.so
breakdown lib.so op --rules rules.json 2>stderr
for op in Add:1024 Mul:2048 Sub:4096 Conv:8192 Relu:16384; do
    expect_between "$(row ship "${op%:*}")" "${op#*:}" $((${op#*:} + 300)) "${op%:*}"
done

# A name that is no string leaves the registrar's arguments unpaired.
cc -O1 -w -shared -fPIC -s -DSECOND_NAME='(char *)(long)i' lib.c -o lib.so
breakdown lib.so op --rules rules.json 2>stderr
expect_json out.json .confidence.op unknown
