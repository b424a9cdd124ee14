// What concerns a whole process: starting the driver, finding its calls, core dumps and
// checkpoints.
#pragma once

typedef enum CUdriverProcAddress_flags_enum {
  CU_GET_PROC_ADDRESS_DEFAULT,
  CU_GET_PROC_ADDRESS_LEGACY_STREAM,
  CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
} CUdriverProcAddress_flags;
typedef enum CUdriverProcAddressQueryResult_enum {
  CU_GET_PROC_ADDRESS_SUCCESS,
  CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND,
  CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT
} CUdriverProcAddressQueryResult;

CUresult cuInit(unsigned flags);
CUresult cuDriverGetVersion(int* version);
CUresult cuGetExportTable(const void** table, const CUuuid* id);
CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* result);

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
// The driver exports no such twin: the default is changed here.
static __inline__ CUresult cuGetProcAddress_v2_ptsz(const char* name, void** function, int version,
                                                    cuuint64_t flags,
                                                    CUdriverProcAddressQueryResult* result) {
  if (!(flags & CU_GET_PROC_ADDRESS_LEGACY_STREAM))
    flags |= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  return cuGetProcAddress(name, function, version, flags, result);
}
#define cuGetProcAddress_v2 cuGetProcAddress_v2_ptsz
#endif

typedef enum CUcoredumpSettings_enum {
  CU_COREDUMP_ENABLE_ON_EXCEPTION = 1,
  CU_COREDUMP_TRIGGER_HOST,
  CU_COREDUMP_LIGHTWEIGHT,
  CU_COREDUMP_ENABLE_USER_TRIGGER,
  CU_COREDUMP_FILE,
  CU_COREDUMP_PIPE,
  CU_COREDUMP_GENERATION_FLAGS,
  CU_COREDUMP_MAX
} CUcoredumpSettings;
typedef enum CUCoredumpGenerationFlags {
  CU_COREDUMP_DEFAULT_FLAGS = 0,
  CU_COREDUMP_SKIP_NONRELOCATED_ELF_IMAGES = 1,
  CU_COREDUMP_SKIP_GLOBAL_MEMORY = 2,
  CU_COREDUMP_SKIP_SHARED_MEMORY = 4,
  CU_COREDUMP_SKIP_LOCAL_MEMORY = 8,
  CU_COREDUMP_SKIP_ABORT = 16,
  CU_COREDUMP_SKIP_CONSTBANK_MEMORY = 32,
  CU_COREDUMP_LIGHTWEIGHT_FLAGS = 47
} CUCoredumpGenerationFlags;

CUresult cuCoredumpGetAttribute(CUcoredumpSettings setting, void* value, size_t* bytes);
CUresult cuCoredumpSetAttribute(CUcoredumpSettings setting, void* value, size_t* bytes);
CUresult cuCoredumpGetAttributeGlobal(CUcoredumpSettings setting, void* value, size_t* bytes);
CUresult cuCoredumpSetAttributeGlobal(CUcoredumpSettings setting, void* value, size_t* bytes);

typedef enum CUprocessState_enum {
  CU_PROCESS_STATE_RUNNING,
  CU_PROCESS_STATE_LOCKED,
  CU_PROCESS_STATE_CHECKPOINTED,
  CU_PROCESS_STATE_FAILED
} CUprocessState;
typedef struct CUcheckpointLockArgs_st {
  unsigned timeoutMs, reserved0;
  cuuint64_t reserved1[7];
} CUcheckpointLockArgs;
typedef struct CUcheckpointCheckpointArgs_st {
  cuuint64_t reserved[8];
} CUcheckpointCheckpointArgs;
typedef struct CUcheckpointGpuPair_st {
  CUuuid oldUuid, newUuid;
} CUcheckpointGpuPair;
typedef struct CUcheckpointRestoreArgs_st {
  CUcheckpointGpuPair* gpuPairs;
  unsigned gpuPairsCount;
  char reserved[44];
  cuuint64_t reserved1;
} CUcheckpointRestoreArgs;
typedef struct CUcheckpointUnlockArgs_st {
  cuuint64_t reserved[8];
} CUcheckpointUnlockArgs;

CUresult cuCheckpointProcessGetState(int process, CUprocessState* state);
CUresult cuCheckpointProcessGetRestoreThreadId(int process, int* thread);
CUresult cuCheckpointProcessLock(int process, CUcheckpointLockArgs* options);
CUresult cuCheckpointProcessCheckpoint(int process, CUcheckpointCheckpointArgs* options);
CUresult cuCheckpointProcessRestore(int process, CUcheckpointRestoreArgs* options);
CUresult cuCheckpointProcessUnlock(int process, CUcheckpointUnlockArgs* options);
