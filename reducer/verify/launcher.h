// The driver (driver/driver.h) as built for one CPU and C library, and the way to start it.
// sizeprof carries the one for its own. Any other is compiled when needed, and a foreign one runs in QEMU.
#pragma once
#include "analyzer/facts/binary.h"
#include "reducer/verify/child.h"

typedef struct {
    sp_descriptor driver;
    GStrv emulator; // The words that go before the driver. Empty if it runs natively.
} sp_launcher;

// Fails if no launcher can run this kind of binary, whatever is installed.
bool sp_launcher_check(const sp_binary *binary, GError **error);

// Whether the driver has a runner for the framework of this name.
bool sp_launcher_has_runner(const char *framework);

// Fails, with the reason for the user, if nothing here can run this binary.
sp_launcher *sp_launcher_new(const sp_binary *binary, GError **error);
void sp_launcher_free(sp_launcher *launcher); // Accepts NULL.
