// What a plan does to the download. Like shipped bytes, it is that of a stripped file: a build's symbols and
// debug info shrink in ways that no walk foresees.
#include "reducer/plan/plan.h"

static bool is_stripped_away(const sp_piece *piece) {
    return !(piece->measures & SP_IN_SHIP) &&
           (piece->kind == SP_KIND_SYMBOLS || piece->kind == SP_KIND_DEBUG);
}

bool sp_plan_predicts_download(const sp_plan *plan) {
    const sp_survey *input = plan->goal.input;
    // A static library is deflated only as a part of what it is linked into.
    return input && input->has_download && sp_plan_predicts(plan) &&
           sp_binary_is_linked(&plan->goal.library->facts->binary);
}

int64_t sp_stripped_download(const sp_survey *survey) {
    sp_sizes sizes = {0};
    for (sp_id id = 0; id < sp_survey_piece_count(survey); id++)
        if (!is_stripped_away(sp_survey_piece(survey, id)))
            sp_sizes_add_piece(&sizes, sp_survey_piece(survey, id));
    return sizes.download;
}

sp_download_prediction sp_plan_download(const sp_plan *plan) {
    const sp_survey *input = plan->goal.input;
    g_autofree bool *dropped = sp_plan_dropped_pieces(plan);
    sp_sizes all = {0}, going = {0};
    for (sp_id id = 0; id < sp_survey_piece_count(input); id++) {
        const sp_piece *piece = sp_survey_piece(input, id);
        if (is_stripped_away(piece))
            continue;
        sp_sizes_add_piece(&all, piece);
        if (dropped[id])
            sp_sizes_add_piece(&going, piece);
    }
    // The prediction may save more than those pieces. The further bytes are taken to deflate as the file
    // does.
    double further = (double)(input->total.ship - plan->prediction.ship_bytes - going.ship);
    int64_t saving = going.download + (int64_t)(further * (double)all.download / (double)MAX(all.ship, 1));
    return (sp_download_prediction){.today = all.download, .predicted = all.download - saving};
}
