#!/usr/bin/env bash
# Both kinds of .ptl give what torch.jit.export_opnames does, and a .pt says how to get that.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

models=$TESTS/models/formats
for model in lite.ptl lite_flatbuffer.ptl lite_ops.yaml; do
    sizeprof ops "$models/$model" --format json | jq -r '"- " + .ops[].op' | diff - "$models/lite_ops.yaml"
done
expect_status 2 sizeprof ops "$models/script.pt"
expect_text stderr export_opnames
head -c 1000 "$models/lite.ptl" >cut.ptl
expect_status 2 sizeprof ops cut.ptl
expect_text stderr 'cut short'

# PyTorch names the zip's top folder after the file, and marks the names as UTF-8. These two are of one length.
folder=$(grep -aom1 '[[:alnum:]_]*/bytecode.pkl' "$models/lite.ptl" | head -1 | cut -d/ -f1)
LC_ALL=C sed "s,$folder/,è${folder:2}/,g" "$models/lite.ptl" >modèle.ptl
expect_status 1 cmp "$models/lite.ptl" modèle.ptl
LC_ALL=C sizeprof ops modèle.ptl --format json | jq -r '"- " + .ops[].op' | diff - "$models/lite_ops.yaml"

# The build reads a flat list as YAML, so all of YAML may be in it.
printf '%s\n' '%YAML 1.1' '--- # Mine' '- &first aten::relu' '- *first' '- >-' '  aten::add.Tensor' '- !!str "aten::\x6dul"' >flat.yaml
sizeprof reduce --model flat.yaml -o out >/dev/null
expect_equal "$(cat out/selected_ops.yaml)" $'- aten::add.Tensor\n- aten::mul\n- aten::relu'
