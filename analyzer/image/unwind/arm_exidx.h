// .ARM.exidx and .ARM.extab: call sp_arm_exidx_describe before the image is cut, and sp_arm_exidx_charge
// after.
#pragma once
#include "analyzer/image/unwind/unwind.h"

void sp_arm_exidx_describe(const sp_unwind *unwind);
void sp_arm_exidx_charge(const sp_unwind *unwind);
