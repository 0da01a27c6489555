#pragma once
#include "analyzer/image/image.h"

// Adds the clues of a stripped file to its facts. It needs the image's items and edges.
void sp_image_find_clues(sp_image *image);
