#include "analyzer/facts/footprint.h"

#include "analyzer/facts/builder.h"
#include "support/file.h"

#include <malloc.h>

void sp_facts_shrink_footprint(const sp_facts *facts) {
    enum { WORTH_IT = 64 << 20 };
    const GPtrArray *buffers = sp_facts_buffers(facts);
    bool is_large = false;
    for (guint i = 0; i < buffers->len; i++) {
        size_t size = 0;
        const void *data = g_bytes_get_data(buffers->pdata[i], &size);
        if (size >= WORTH_IT)
            sp_file_release(data, size);
        is_large |= size >= WORTH_IT;
    }
#ifdef __GLIBC__
    if (is_large)
        malloc_trim(0);
#endif
}
