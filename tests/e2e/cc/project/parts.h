#pragma once

extern __constant__ int factor;
extern __managed__ int uses;
__device__ int scaled(int value);
int seven();
