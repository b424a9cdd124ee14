// Programs include this for names that every CUDA source already has.
#include "cuda_runtime.h"
