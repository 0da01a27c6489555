// .eh_frame, in a linked file of any format.
#pragma once
#include "analyzer/image/unwind/unwind.h"

void sp_eh_frame_read(const sp_unwind *unwind);

// For a file without section headers: where .eh_frame_hdr says that .eh_frame is, and how far it goes.
uint64_t sp_eh_frame_address(const sp_unwind_table *index, unsigned pointer_size);
uint64_t sp_eh_frame_size(sp_cursor frames);
