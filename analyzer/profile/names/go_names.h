// Go does not mangle: a name is a package's path, a dot, and the rest, as in "net/http.(*Server).Serve". So
// only the file that a name is in tells it from one of C's.
#pragma once
#include "analyzer/facts/facts.h"

// Whether the file holds Go's runtime.
bool sp_has_go_names(const sp_facts *facts);

// Replaces the text of `package`. It is left empty for a name of no package, such as "go:string.*".
void sp_go_package(const char *name, GString *package);
