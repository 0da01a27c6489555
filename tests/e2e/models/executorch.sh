#!/usr/bin/env bash
# A .pte gives the ops of all its methods with their overloads and types, and its delegates.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/executorch/lib.sh
. "$TESTS/executorch/lib.sh"

pte model <<'END'
{"methods": [
  {"name": "forward",
   "values": [{"is_type": "Other", "is": {}}, {"is_type": "Tensor", "is": {"type": 6}},
              {"is_type": "Tensor", "is": {"type": 11}}, {"is_type": "Tensor", "is": {"type": 0, "place": {"external": 1}}},
              {"is_type": "List", "is": {"items": [3, 3]}}, {"is_type": "Tensor", "is": {"type": 99}}],
   "operators": [{"name": "aten::add", "overload": "out"}, {"name": "aten::where", "overload": "self_out"},
                 {"name": "aten::cat", "overload": "out"}, {"name": "aten::sym_numel"}, {"name": "mine::op", "overload": "out"}],
   "backends": [{"id": "XnnpackBackend"}, {"id": "XnnpackBackend"}],
   "chains": [{"instructions": [
     {"does_type": "Kernel", "does": {"index": 0, "args": [1, 1, 0, 1]}},
     {"does_type": "Delegate", "does": {"index": 1, "args": [1]}},
     {"does_type": "Kernel", "does": {"index": 1, "args": [2, 1, 1, 1]}},
     {"does_type": "Kernel", "does": {"index": 2, "args": [4, 0, 3]}},
     {"does_type": "Kernel", "does": {"index": 4, "args": [0, 5]}}]}]},
  {"name": "decode", "values": [{"is_type": "Tensor", "is": {"type": 15}}],
   "operators": [{"name": "aten::add", "overload": "out"}],
   "chains": [{"instructions": [{"does_type": "Kernel", "does": {"args": [0, 0]}}]}]}],
 "segments": [{"offset": 0, "size": 5000000000}]}
END
sizeprof ops model.pte --format json >out.json
expect_json out.json '[.ops[] | "\(.op) \(.types // ["?"] | join("+")) \(.uses)"] | join(", ")' \
    'aten::add.out bfloat16+float32 2, aten::cat.out uint8 1, aten::sym_numel ? 1, aten::where.self_out float32 1, mine::op.out ? 1'
expect_json out.json '.models[0] | [.format, .delegates]' '["pte",["XnnpackBackend"]]'
expect_status 0 sizeprof ops model.pte
expect_text stdout "with external weights, with delegate XnnpackBackend"

# The exporter puts a header after the identifier, and the weights after the FlatBuffer.
python3 - <<'END'
import struct
data = open("model.pte", "rb").read()
header = b"eh00" + struct.pack("<IQQ8x", 24, len(data) + 32, 4096)
root = struct.unpack_from("<I", data)[0] + len(header)
open("large.pte", "wb").write(struct.pack("<I", root) + data[4:8] + header + data[8:])
END
truncate -s 5000004096 large.pte
expect_equal "$(sizeprof ops large.pte --format json | jq -c .ops)" "$(jq -c .ops out.json)"
truncate -s 5000004095 large.pte
expect_status 2 sizeprof ops large.pte
expect_text stderr "cut short"
rm large.pte

head -c 300 model.pte >cut.pte
expect_status 2 sizeprof ops cut.pte
expect_text stderr "cut.pte: the model is damaged"
jq '.methods[1].chains[0].instructions[0].does.index = 1' model.json | pte stray
expect_status 2 sizeprof ops stray.pte
expect_text stderr "stray.pte: the model is damaged"
echo '{}' | pte hollow
expect_status 2 sizeprof ops hollow.pte
expect_text stderr "has no method"
pte_of many Backend{1..65}
expect_status 2 sizeprof ops many.pte
expect_text stderr "limit of 64 backends"
printf '\10\0\0\0FT01\0\0\0\0' >weights.ptd
expect_status 2 sizeprof ops weights.ptd
expect_text stderr "only the weights"
