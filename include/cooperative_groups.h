// Cooperative groups. Reductions, scans and copies have headers in cooperative_groups/.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#ifdef __CUDA__
#include "heddle/groups/implicit.h"
#include "heddle/groups/lanes.h"
#include "heddle/groups/partitions.h"
#include "heddle/groups/tiles.h"
#endif

#endif
