/* draw.h: the pictures that both the scrolling terminal and the full screen are made of. */
#pragma once

#include "tools/debug/shell/page.h"
#include "tools/debug/shell/shell.h"

/* The block, warp, lane, function and step. */
void draw_heading(Page *page, const Shell *shell, const Place *place);
/* A character for each lane, eight to a group, added to the last row. */
void draw_strip(Page *page, const Place *place);
/* The strip, and who is active. */
void draw_lanes(Page *page, const Place *place);
/* With marks for the next instruction, breakpoints, and the lanes that wait. */
void draw_code(Page *page, const Shell *shell, const Place *place, Excerpt excerpt);
/* Nothing, if the instruction has no source line. */
void draw_source_line(Page *page, const Shell *shell, const ptxvm_instruction *instruction);
/* A row for each group of lanes that waits. */
void draw_waiting(Page *page, const Place *place);
void draw_stack(Page *page, const Shell *shell, const Place *place);
/* On one row if that fits the width; else with a row for each fold. */
void draw_values(Page *page, const Printed *printed, LaneMask all, unsigned width);
/* Why lanes wait, and where. */
const char *waiting_text(Task *task, const Waiting *waiting);
