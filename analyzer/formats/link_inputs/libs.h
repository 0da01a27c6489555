// --libs: the objects of a linked file, told without a map.
#pragma once
#include "analyzer/facts/facts.h"
#include "support/error.h"

// Gives the items their objects by what the archives, or the archives in folders, define. A path that
// defines none of the file's symbols is an error.
bool sp_libs_apply(const char *const *paths, sp_facts *facts, GError **error);
