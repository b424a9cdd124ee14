// The host uses none of this but `uses`.
#include "parts.h"

static __device__ int own = 100;
__constant__ int factor = FACTOR;
__managed__ int uses;

__device__ int scaled(int value) { return value * factor + own++; }
