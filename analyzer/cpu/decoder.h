// A decoder finds the addresses that one function's instructions refer to. It knows a CPU and no file
// format. Decoders run in parallel, so they keep no state of their own between calls.
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    SP_MODE_UNKNOWN, // Also the one mode of CPUs that have no others.
    SP_MODE_ARM,
    SP_MODE_THUMB,
    SP_MODE_A64, // Or RISC-V, whose mapping symbol is the same.
    SP_MODE_DATA,
} sp_code_mode;

typedef struct {
    uint64_t address;
    sp_code_mode mode;
} sp_mode_change;

// Remembers some callees that are not worth a second look. It starts as zeros, and serves one thread.
enum { SP_CALLEE_MEMO_BITS = 11 };
typedef struct {
    uint64_t addresses[1 << SP_CALLEE_MEMO_BITS];
} sp_callee_memo;

typedef struct sp_code sp_code;
struct sp_code {
    const uint8_t *bytes;
    uint64_t address, size;
    sp_code_mode mode;             // At the start, as far as symbols and pointers tell.
    const sp_mode_change *changes; // The mapping symbols inside it, ascending. A stripped file has none.
    size_t change_count;
    uint64_t shift; // What the image adds to the addresses of this code, as those of `changes` show.
    bool open;      // Nothing tells where the function ends, so the bytes may hold further ones.
    bool fixed;     // Not position-independent: immediates and literals may be addresses.
    uint64_t got;   // The base of GOT-relative addressing, or on RISC-V the global pointer. Or zero.
    unsigned pointer_size;
    uint64_t base; // The start of the image, if code may add 32-bit offsets to it. Otherwise zero.

    // The `length` bytes at any address of the image, or NULL: for literals and tables outside the function.
    const uint8_t *(*read)(const sp_code *code, uint64_t address, uint64_t length);
    const void *image;
    sp_callee_memo *memo; // May be NULL.
};

static inline uint64_t sp_code_change_offset(const sp_code *code, size_t change) {
    return code->changes[change].address - code->shift - code->address;
}

typedef enum {
    SP_REFERENCE_CALL,    // `to` starts a function.
    SP_REFERENCE_JUMP,    // A branch out of the function.
    SP_REFERENCE_ADDRESS, // Something starts at `to`, or is read there.
    SP_REFERENCE_INSIDE,  // Keeps alive whatever holds `to`, but starts no item: a base plus an offset.
    SP_REFERENCE_TABLE, // A word was loaded from the table at `to` and added to `to`, so it holds distances.
    SP_REFERENCE_NONE,  // No target; the bytes just depend on the layout, as those of an `adrp` do.
} sp_reference_kind;

typedef struct {
    uint64_t to;     // A reference to Thumb code has bit 0 set.
    uint32_t offset; // Of the bytes that encode it, from the function's start. Content hashes blank them.
    uint8_t width;   // How many bytes those are.
    uint8_t kind;    // An sp_reference_kind.
    bool guessed;    // It is a number that could be an address.
    bool doubtful;   // 32-bit Arm: the instruction may be a constant, or read in the wrong mode.
} sp_reference;

typedef struct {
    uint64_t undecoded; // How many bytes are no instruction of this CPU, as far as the decoder can tell.
    // If a path runs off the end: how many of the last bytes it covers after its last call, which may never
    // return. Otherwise, or if the decoder does not follow paths, zero.
    uint64_t last_run;
    bool uses_avx512;
} sp_decoding;

// Appends sp_references to `found`. Repeats, and targets in no region, are harmless.
typedef sp_decoding (*sp_decoder)(const sp_code *code, GArray *found);

// The decoder for "x86", "x86-64", "aarch64", "arm", "riscv32" or "riscv64" (little-endian), or NULL.
sp_decoder sp_decoder_for(const char *arch);

sp_decoding sp_decode_x86_32(const sp_code *code, GArray *found);
sp_decoding sp_decode_x86_64(const sp_code *code, GArray *found);
sp_decoding sp_decode_aarch64(const sp_code *code, GArray *found);
sp_decoding sp_decode_arm(const sp_code *code, GArray *found);
sp_decoding sp_decode_riscv(const sp_code *code, GArray *found);

// What the first pair of instructions in this RISC-V code that sets gp gives it, or zero.
uint64_t sp_riscv_global_pointer(const uint8_t *bytes, uint64_t address, uint64_t size);

// Whether the code that starts with these four bytes makes a stack frame.
bool sp_riscv_is_prologue(uint32_t word);
bool sp_arm_is_prologue(uint32_t word, sp_code_mode mode);
