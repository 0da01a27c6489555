// What the value pass adds to the facts. These passes need the image's items and edges.
#pragma once
#include "analyzer/cpu/values/values.h"
#include "analyzer/image/image.h"

// program.c: the image as the value pass sees it.
sp_program sp_image_program(const sp_image *image);

// The edges are not sealed yet, but those of an item are together.
typedef struct {
    sp_id first, end;
} sp_edge_run;

// One for each item. The caller frees the result.
sp_edge_run *sp_index_edge_runs(const sp_facts *facts);

void sp_image_find_clues(sp_image *image, const sp_edge_run *runs);         // clues.c: for a stripped file.
void sp_image_find_arguments(sp_image *image, const sp_edge_run *runs);     // arguments.c
void sp_image_find_filled_tables(sp_image *image, const sp_edge_run *runs); // filled_tables.c
