// .ARM.exidx and .ARM.extab.
#pragma once
#include "analyzer/image/unwind/unwind.h"

void sp_arm_exidx_read(const sp_unwind *unwind);
