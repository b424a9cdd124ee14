// The one structure that the runtime API and the driver API both define.
#ifndef CU_UUID_HAS_BEEN_DEFINED
#define CU_UUID_HAS_BEEN_DEFINED

typedef struct CUuuid_st {
  char bytes[16];
} CUuuid;

#endif
