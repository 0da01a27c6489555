# shellcheck shell=bash
# `ops LIBRARY` lists the kernels that were compiled in, and holds them against a model.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >lib.c <<'END'
#define KERNEL(name, n) __attribute__((noinline)) static int k_##name(int x) { return x * n; }
KERNEL(Add_7_12_float, 3) KERNEL(Add_13_13_float, 5) KERNEL(Add_14_float, 7) KERNEL(Add_14_int64, 9)
KERNEL(Pad_2_float, 11) KERNEL(Pad_11, 13)
static int (*const table[])(int) = {k_Add_7_12_float, k_Add_13_13_float, k_Add_14_float, k_Add_14_int64,
                                    k_Pad_2_float, k_Pad_11};
int run(int i) { return table[i](i); }
END
echo '{"registrations": [{"symbol": "^k_(?<op>[A-Z][a-z]+)_(?<first>[0-9]+)(?:_(?<last>[0-9]+))?(?:_(?<type>[a-z0-9]+))?$"}]}' >rules.json
cc -O1 -shared -fPIC lib.c -o lib.so
sizeprof save lib.so -o lib.report
tar cf lib.tar lib.so
gzip -k lib.report
for input in lib.so lib.report lib.report.gz lib.tar; do
    sizeprof ops "$input" --rules rules.json --format json >out.json
    expect_json out.json '.ops[0]' '{"op":"Add","versions":[[7,12],[13,13],[14,null]],"types":["float32","int64"],"kernels":4}'
    expect_json out.json '.ops[1:] | map([.op, .types])' '[["Pad",null]]'
done
sizeprof ops lib.so --rules rules.json --format csv >out.csv
expect_text out.csv 'Add,"7-12, 13, 14+","float32, int64",4'
sizeprof ops lib.so --rules rules.json --format markdown >out.md
expect_text out.md '7-12, 13, 14+'

echo Add,Pad >fits.txt
echo Add,Conv >lacks.txt
expect_status 0 sizeprof ops lib.so --rules rules.json --model fits.txt
expect_text stdout 'has a kernel for each op'
expect_status 1 sizeprof ops lib.so --rules rules.json --model lacks.txt --format json
expect_json stdout '[.status, .missing, [.needs[] | [.op, .status]]]' '["missing",["Conv"],[["Add","found"],["Conv","missing"]]]'
expect_equal "$(jq -c .ops stdout)" "$(sizeprof ops lib.so --rules rules.json --format json | jq -c .ops)"

strip lib.so -o stripped.so
expect_status 2 sizeprof ops stripped.so --rules rules.json
expect_text stderr 'its ops are unknown'
expect_status 2 sizeprof ops lib.so fits.txt
expect_text stderr 'with --model'
