/* TRANSITION: use analysis/memory/owners/grouping.h and analysis/pytorch.h */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_OWNERS_STACKS_H
#define TRACEPEAK_ANALYSIS_MEMORY_OWNERS_STACKS_H

#include "analysis/memory/owners/grouping.h"
#include "analysis/pytorch.h"

#define stacks_wants grouping_wants
#define stacks_settle grouping_settle
#define stacks_starts_backward pytorch_starts_backward

#endif
