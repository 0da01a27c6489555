// What only a whole package shows. A finding is one function, and one row in advice.c.
#pragma once
#include "analyzer/profile/devices.h"
#include "reducer/advice/adviser.h"

typedef struct {
    const sp_survey *survey;
    const GArray *devices;   // sp_device
    const sp_device *device; // The one to look at, for a finding that each device has its own of.
    sp_table *table;         // Keeps the texts.
} sp_package_advisee;

// Sets `how` itself, and lists the files that it is about in `names`.
typedef bool sp_package_adviser(const sp_package_advisee *subject, sp_advice *advice);

sp_package_adviser sp_advise_page_alignment, sp_advise_zip_alignment, sp_advise_emulator_abis; // stores.c
sp_package_adviser sp_advise_duplicates, sp_advise_variants, sp_advise_repeated_code;          // repeats.c
