// Compilers number lambdas and closures, so a new one renames those after it. Labels that differ only in such
// numbers are a family, whose members are paired by their sizes before their names:
//
//     old    f::{lambda#1} 100    f::{lambda#2} 200
//     new    f::{lambda#1} 50     f::{lambda#2} 100    f::{lambda#3} 200        only the first is added
#pragma once
#include "reports/answers/pairing.h"

// Changes the keys of the old side, which were given by name.
void sp_pair_closures(sp_pairing *pairing, const sp_selection sides[2], sp_dimension dimension);
