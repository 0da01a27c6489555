// How much of a file has names.
#pragma once
#include "analyzer/facts/facts.h"

// Whether functions that are not exported have names. In a stripped file, those come from Go's table of
// functions or from .gnu_debugdata.
bool sp_names_local_functions(const sp_facts *facts);
