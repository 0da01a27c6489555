# shellcheck shell=bash
# An accelerator holds its kernels and the third-party code that only it needs, with symbols or without.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >lib.c <<'END'
#define EXPORT __attribute__((visibility("default")))
#define HELPER(name, bytes) static int name(int x) { __asm__ volatile(".fill " #bytes ", 1, 0"); return x; }
int puts(const char *);
HELPER(shader_compiler, 40000) HELPER(allocator, 20000) HELPER(gpu_conv, 8000) HELPER(cpu_conv, 4000)
static int k_Conv_cpu(int x) { return cpu_conv(x); }
static int k_Conv_GPU(int x) { return gpu_conv(x); }
static int k_Pad_GPU(int x) { return x + 1; }
static int (*const cpu_table[])(int) = {k_Conv_cpu};
static int (*const gpu_table[])(int) = {k_Conv_GPU, k_Pad_GPU};
static int open_device(int x) { puts("/src/gpu/device.c"); return gpu_table[x](shader_compiler(allocator(x))); }
static int first_pass(int x) { return x + puts("/src/passes/first.c"); }
HELPER(quiet_pass, 2000)
static int last_pass(int x) { return x + puts("/src/passes/last.c"); }
EXPORT int run(int x) {
    int (*const *volatile table)(int) = cpu_table;
    return x ? open_device(x) : table[x](allocator(last_pass(quiet_pass(first_pass(x)))));
}
END
cat >rules.json <<'END'
{"name": "mini", "registrations": [{"symbol": "^k_(?<op>\\w+)_(?<variant>\\w+)$"}],
 "optional_modules": [{"name": "GPU", "variant": "gpu", "source": "*/gpu/*"}],
 "modules": [{"name": "passes", "source": "*/passes/*"}]}
END
cc -O0 -shared -fPIC -fvisibility=hidden lib.c -o lib.so
strip lib.so -o stripped.so
for library in lib.so stripped.so; do
    breakdown "$library" module,kind --rules rules.json 2>stderr
    expect_between "$(row ship GPU code)" 48000 48400 "the accelerator in $library"
done
expect_between "$(row ship passes code)" 2000 2200 "a stripped function between two of one module"

breakdown lib.so op,kind --rules rules.json
expect_between "$(row ship Conv code)" 4000 4100 "the CPU's Conv"
echo Pad >model.txt
expect_status 1 sizeprof ops lib.so --rules rules.json --model model.txt --format json
expect_json stdout .missing '["Pad"]'
expect_status 0 sizeprof ops lib.so --rules rules.json --format json
expect_json stdout '[[.ops[].op], .accelerators]' '[["Conv"],{"GPU":["Conv","Pad"]}]'

# A function of the core that uses one of an accelerator's constants stays in the core, with all that it calls.
cat >shared.c <<'END'
int puts(const char *);
static const char gpu_banner[] = "a shader";
static int gpu_start(void) { return puts(gpu_banner); }
static int parser(void) { __asm__ volatile(".fill 9000, 1, 0"); return 1; }
static int load(void) { return parser() + puts(gpu_banner); }
int run(int x) { return x ? gpu_start() : load(); }
END
cc -O0 -shared -fPIC shared.c -o shared.so
echo '{"optional_modules": [{"name": "GPU", "mangled": "^gpu_"}]}' >by_name.json
breakdown shared.so module,kind --rules by_name.json
expect_between "$(row ship GPU code)" 1 100 "an accelerator that shares a constant"

echo '{"optional_modules": [{"name": "GPU"}]}' >empty.json
expect_status 2 sizeprof lib.so --rules empty.json
expect_text stderr 'nothing to match'
