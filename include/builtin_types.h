// Programs include this for types that the runtime API declares beside their calls.
#include "cuda_runtime_api.h"
