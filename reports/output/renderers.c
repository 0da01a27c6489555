#include "reports/output/renderers.h"

#include "analyzer/facts/request.h"
#include "reports/page/html.h"

const sp_renderer sp_renderers[] = {
    {.name = "table",
     .extension = ".txt",
     .render = sp_render_terminal,
     .download_needs = SP_NEED_DOWNLOAD_OF_ZIP,
     .is_brief = true},
    // JSON tells the confidence, which is judged from the items.
    {.name = "json",
     .extension = ".json",
     .render = sp_render_json,
     .download_needs = SP_NEED_DOWNLOAD_OF_PACKAGE,
     .needs = SP_NEED_ITEMS},
    {.name = "csv", .extension = ".csv", .render = sp_render_csv, .download_needs = SP_NEED_DOWNLOAD_OF_ZIP},
    {.name = "markdown",
     .extension = ".md",
     .render = sp_render_markdown,
     .download_needs = SP_NEED_DOWNLOAD_OF_ZIP,
     .is_brief = true},
    {.name = "html",
     .extension = ".html",
     .render = sp_render_html,
     .download_needs = SP_NEED_DOWNLOAD_OF_ZIP,
     .dimensions = SP_PAGE_DIMENSIONS,
     .predicts = true},
    {.name = "junit", .extension = ".xml", .render = sp_render_junit, .only_for = "check"},
    {0},
};
