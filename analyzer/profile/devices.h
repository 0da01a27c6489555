// A package or a fat file serves several kinds of device, and each gets only its own binaries. So a sum over
// all of them is the size of nothing that anybody installs.
#pragma once
#include "analyzer/profile/survey.h"

typedef struct {
    char *name;        // "Android arm64-v8a", "iOS simulator x86-64", "Linux aarch64".
    bool is_emulator;  // Apple's simulators, and Android on x86.
    sp_survey *survey; // Its binaries, and the other files in folders that are only for it. It borrows them.
} sp_device;

// An array of sp_device. The first is the one to speak of: a real phone, if there is one.
GArray *sp_survey_devices(const sp_survey *survey);

static inline const sp_device *sp_device_at(const GArray *devices, unsigned index) {
    return &g_array_index(devices, sp_device, index);
}

// The files that are no device's in particular, or NULL. It borrows them.
#define SP_ROW_COMMON_FILES "[common files]"
sp_survey *sp_survey_common_files(const sp_survey *survey, const GArray *devices);

// Its binaries, largest first.
GPtrArray *sp_device_binaries(const sp_device *device);

// Higher for a binary that more people get.
unsigned sp_device_rank(const sp_profile *binary);

// The binary's platform; or Android, for any ELF file in a folder such as "jni/x86".
sp_platform sp_device_platform(const sp_profile *binary);

// Whether it is a framework's library, even if its ops could not be read.
static inline bool sp_has_kernels(const sp_profile *binary) {
    return binary->op_count > 0 || binary->framework;
}

// The shortest --binary that picks this one of a package's binaries or, if it has kernels, of those that
// have. The caller frees it.
char *sp_survey_choice(const sp_survey *survey, const sp_profile *binary);
