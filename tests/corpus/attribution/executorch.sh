# shellcheck shell=bash
# ExecuTorch's builds for phones give exactly the ops that their strings name, each with its own kernel.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need strings
need_corpus executorch-rn-0.5.15 executorch-rn-0.9.3

for file in "$CORPUS"/executorch-rn-{0.5.15,0.9.3}/{android/arm64-v8a/libexecutorch.so,android/x86_64/libexecutorch.so,ios}; do
    sizeprof "$file" --by op,template -n 0 --format json >out.json 2>/dev/null
    jq -r '.rows[].name | select(startswith("[") | not)' out.json | sort >found
    expect_between "$(wc -l <found)" 240 300 "$file"
    # The linker keeps one string for a name that ends another, and a few names are only in messages.
    strings -a "$file" >all
    while read -r op; do grep -qF -- "$op" all || fail "$file has no $op"; done < <(comm -23 found <(sort -u all))
    grep -E '^(aten|llama|torchao|quantized_decomposed|executorch_prim|dim_order_ops)::\w+\.\w+$' all | sort -u >named
    expect_between "$(comm -13 found named | wc -l)" 0 2 "names without a kernel in $file"

    # A kernel's function is named after its op, which shows a name paired with the wrong row.
    jq -r '.rows[] | select(.name | test("^aten::[a-z0-9]+\\.out$")) | (.name[6:-4] + "_out") as $own
        | [.rows[].name | capture("^torch::executor::native::(opt_)?(?<name>\\w+_out)$").name]
        | select(length > 0) | any(. == $own)' out.json | sort | uniq -c >pairs
    expect_between "$(awk '$2 == "true" { print $1 }' pairs)" 60 200 "kernels under their own op in $file"
    expect_no_text pairs false
done

sizeprof "$CORPUS/executorch-rn-0.9.3/ios" --by module -n 0 --format json >out.json
expect_json out.json '["CoreML", "MLX", "MPS", "XNNPACK"] - [.rows[] | select(.ship_bytes > 100000).name]' '[]'
