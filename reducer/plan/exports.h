// What a library exports, and what that costs.
#pragma once
#include "analyzer/facts/facts.h"

// The shipped bytes that an item would shed if it were hidden: its dynamic symbol, and the stub, slot and
// relocation that calls to it go through.
int64_t sp_export_table_bytes(const sp_facts *facts, sp_id item);

// Whether it has functions for Java to call.
bool sp_exports_jni(const sp_facts *facts);
