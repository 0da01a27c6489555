#!/usr/bin/env bash
# An .nb model gives its kernels, and build.sh finds their source files in the checkout.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/reduce-lib.sh
. "$TESTS/reduce-lib.sh"
need flatc
cat >program.fbs <<'END'
table Attribute { name: string; kind: int; integer: int; real: float; text: string; }
table Op { type: string; inputs: [string]; outputs: [string]; attributes: [Attribute]; }
table Block { index: int; parent: int; variables: [string]; ops: [Op]; }
table Program { blocks: [Block]; }
root_type Program;
END
nb() { # FILE VERSION KERNEL..., each in a block of its own
    jq -n '{blocks: [$ARGS.positional[] | {ops: [{type: split("/")[0],
        attributes: [{name: "axis", integer: 1}, {name: "__@kernel_type_attr@__", text: .}]}]}]}' --args "${@:3}" >p.json
    flatc --binary program.fbs p.json
    local size
    size=$(wc -c <p.bin)
    {
        printf '%b\0v2.13-rc\0\0\0\0\0\0\0\0' "\\$2"
        printf '%b\0\0\0\0\0\0' "$(printf '\\x%02x\\x%02x' $((size % 256)) $((size / 256)))"
        cat p.bin
    } >"$1"
}
nb model.nb 02 conv2d/int8_out/4/2/1 feed/def/1/4/2 conv2d/def/4/1/1 calib_once/def/4/2/1
sizeprof ops model.nb --format json >ops.json
expect_json ops.json '[.ops[] | [.op, .types]]' '[["calib_once",["int8"]],["conv2d",["float32","int8"]],["feed",null]]'

mock_tools lite/tools/build_linux.sh
mkdir -p source/lite/{operators,kernels/{arm,host}}
for op in conv2d calib_once feed; do echo "REGISTER_LITE_OP($op, Op);" >"source/lite/operators/${op}_op.cc"; done
printf 'REGISTER_LITE_KERNEL(conv2d,\n  kARM,\n  kFloat,\n  kNCHW,\n  Conv,\n  def)\n' >source/lite/kernels/arm/plain.cc
echo 'REGISTER_LITE_KERNEL(conv2d, kARM, kInt8, kNCHW, Conv, fp32_out)' >source/lite/kernels/arm/other.cc
echo 'REGISTER_LITE_KERNEL(conv2d, kARM, kInt8, kNCHW, Conv<PRECISION(kInt8)>, int8_out)' >source/lite/kernels/arm/quantized.cc
echo 'REGISTER_LITE_KERNEL(calib_once, kARM, kInt8, kNCHW, Calib, def)' >source/lite/kernels/arm/calib.cc
echo 'REGISTER_LITE_KERNEL(feed, kHost, kAny, kAny, Feed, def)' >source/lite/kernels/host/feed.cc
sizeprof reduce --model model.nb -o out >/dev/null
out/build.sh source
expect_equal "$(paste out/build/records/.tailored_kernels_{,source_}list | xargs)" \
    "calib_once,kARM,kInt8,kNCHW,def calib.cc conv2d,kARM,kFloat,kNCHW,def plain.cc conv2d,kARM,kInt8,kNCHW,int8_out quantized.cc feed,kHost,kAny,kAny,def feed.cc"
expect_equal "$(xargs <out/build/records/.tailored_ops_source_list)" "calib_once_op.cc calib_op.cc conv2d_op.cc feed_op.cc"
rm source/lite/kernels/host/feed.cc
expect_status 1 out/build.sh source
expect_text stderr 'does not register feed,kHost,kAny,kAny,def'

nb old.nb 00 feed/def/1/4/2
expect_status 2 sizeprof ops old.nb
expect_text stderr 'before 2.7'
printf '\1\0\0\0\0\0\0\0\0\0\0\0\377\377\377\377\30\1\0\0\0\0\0\0\4\0\0\0\0\0\0\0' >__model__.nb
expect_status 2 sizeprof ops __model__.nb
expect_text stderr 'before 2.7'
nb odd.nb 02 feed/def/99/4/2
expect_status 2 sizeprof ops odd.nb
expect_text stderr 'names no known kernel'
head -c 100 model.nb >short.nb
expect_status 2 sizeprof ops short.nb
expect_text stderr short.nb
