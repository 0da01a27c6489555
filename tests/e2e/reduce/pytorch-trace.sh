#!/usr/bin/env bash
# The tracer's YAML is read as YAML, and traces merge into the one form that prunes kernels.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >a.yaml <<'YAML'
include_all_non_op_selectives: false
build_features: []
operators:
  aten::add.Tensor:
    is_used_for_training: false
    is_root_operator: true
    include_all_overloads: false
  aten::empty.memory_format: {is_used_for_training: false, is_root_operator: false, include_all_overloads: false}
kernel_metadata:
  add_stub:
  - Float
custom_classes: []
YAML
cat >b.yaml <<'YAML'
%YAML 1.1
---
"operators":
    'aten::relu': &callee {is_used_for_training: No, is_root_operator: off, include_all_overloads: False}
    aten::empty.memory_format: {<<: *callee, is_root_operator: yes} # The model calls this one itself.
kernel_metadata: {add_stub: [Long], "on": [Bool]}
custom_classes: [__torch__.torch.classes.xnnpack.LinearOpContext]
debug_info: ["a;1;b"]
YAML
sizeprof ops a.yaml --format json >ops.json
expect_json ops.json '[.ops[].op]' '["aten::add.Tensor","aten::empty.memory_format"]'
{ echo '```yaml'; sed 's/: /:\xc2\xa0/; s/$/\r/' a.yaml; echo '```'; } >pasted.yaml
expect_equal "$(sizeprof ops pasted.yaml --format json | jq -c .ops)" "$(jq -c .ops ops.json)"

sizeprof reduce --model a.yaml --model b.yaml -o out >/dev/null
diff - out/selected_ops.yaml <<'YAML'
include_all_operators: false
include_all_non_op_selectives: false
operators:
  aten::add.Tensor:
    is_root_operator: true
    is_used_for_training: false
    include_all_overloads: false
  aten::empty.memory_format:
    is_root_operator: true
    is_used_for_training: false
    include_all_overloads: false
  aten::relu:
    is_root_operator: false
    is_used_for_training: false
    include_all_overloads: false
kernel_metadata:
  add_stub:
  - Float
  - Long
  'on':
  - Bool
custom_classes:
- __torch__.torch.classes.xnnpack.LinearOpContext
build_features: []
YAML
expect_text out/build.sh TRACING_BASED=1

# Only a trace drops ops, and an op that no trace covers has unknown callees.
c++ -shared -fPIC -x c++ -o torch.so - <<'C'
void def(const char *), impl(void (*)());
namespace at {
namespace _ops { struct add_Tensor { static void call(); }; void add_Tensor::call() {} }
namespace { void wrapper_CPU_add_Tensor() {} void wrapper_CPU_empty() {} void wrapper_CPU_cos() {} void wrapper_CPU_sin() {} }
int init = (def("add.Tensor(Tensor a) -> Tensor"), def("empty(int a) -> Tensor"), def("cos(Tensor a) -> Tensor"),
            def("sin(Tensor a) -> Tensor"), impl(wrapper_CPU_add_Tensor), impl(wrapper_CPU_empty),
            impl(wrapper_CPU_cos), impl(wrapper_CPU_sin), 0);
}
C
sizeprof reduce torch.so --model a.yaml -o out >/dev/null
expect_json out/plan.json .drop '["aten::cos","aten::sin"]'
expect_status 0 sizeprof reduce torch.so --model a.yaml --keep aten::cos -o out
expect_json out/plan.json .drop '[]'
expect_no_text stdout drops
expect_equal "$(sed 's/^- //' out/selected_ops.yaml)" "$(jq -r '.keep[].op' out/plan.json)"

refuses() { # CAUSE YAML
    printf '%b' "$2" >bad.yaml
    expect_status 2 sizeprof reduce --model bad.yaml -o out
    expect_text stderr "$1"
}
refuses "stands for all its overloads" 'operators:\n  aten::add: {}\n'
refuses "asks for every op" 'include_all_operators: true\n'
refuses "line 2: PyTorch's build knows no key 'operator'; did you mean 'operators'?" 'custom_classes: []\noperator: {}\n'
refuses "line 2: is_root_operator must be true or false" 'operators:\n  aten::add.out: {is_root_operator: 1}\n'
refuses "line 2: this is not YAML: it is indented with a tab" 'operators:\n\taten::add.out: {}\n'
refuses "merges itself" 'operators:\n  aten::add.out: &a {<<: *a}\n'
refuses "past the limit" "custom_classes: $(printf '[%.0s' {1..5000})"
