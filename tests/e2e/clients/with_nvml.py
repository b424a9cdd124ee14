"""Prints what NVML says of the last GPU, beside what CUDA says, before and after it is used."""

import ctypes
import json
import os
import uuid

import pynvml as nvml


def status_of(call, *arguments):
    try:
        call(*arguments)
    except nvml.NVMLError as error:
        return error.value
    return 0


def use_of(gpu):
    memory = nvml.nvmlDeviceGetMemoryInfo(gpu, nvml.nvmlMemory_v2)
    assert memory.total == memory.reserved + memory.used + memory.free
    assert nvml.nvmlDeviceGetMemoryInfo(gpu).used == memory.used
    running = nvml.nvmlDeviceGetComputeRunningProcesses(gpu)
    return [memory.used, [[each.pid == os.getpid(), each.usedGpuMemory] for each in running]]


nvml.nvmlInit()
count = nvml.nvmlDeviceGetCount()
gpu = nvml.nvmlDeviceGetHandleByIndex(count - 1)
facts = {
    "count": count,
    "name": nvml.nvmlDeviceGetName(gpu),
    "capability": nvml.nvmlDeviceGetCudaComputeCapability(gpu),
    "ampere": nvml.nvmlDeviceGetArchitecture(gpu) == nvml.NVML_DEVICE_ARCH_AMPERE,
    "cores": nvml.nvmlDeviceGetNumGpuCores(gpu),
    "megahertz": nvml.nvmlDeviceGetMaxClockInfo(gpu, nvml.NVML_CLOCK_SM),
    "utilisation": nvml.nvmlDeviceGetUtilizationRates(gpu).gpu,
    "before": use_of(gpu),
}

cuda = ctypes.CDLL("libcuda.so.1")
context, address = ctypes.c_void_p(), ctypes.c_uint64()
version, total = ctypes.c_int(), ctypes.c_size_t()
identity, bus = ctypes.create_string_buffer(16), ctypes.create_string_buffer(16)
assert cuda.cuInit(0) == 0
assert cuda.cuDriverGetVersion(ctypes.byref(version)) == 0
assert cuda.cuDeviceTotalMem_v2(ctypes.byref(total), 0) == 0
assert cuda.cuDeviceGetUuid_v2(identity, 0) == 0
assert cuda.cuDeviceGetPCIBusId(bus, len(bus), 0) == 0
assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
assert cuda.cuCtxSetCurrent(context) == 0
assert cuda.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(4 << 20)) == 0

assert nvml.nvmlSystemGetCudaDriverVersion() == version.value
assert nvml.nvmlDeviceGetMemoryInfo(gpu).total == total.value
assert nvml.nvmlDeviceGetPciInfo(gpu).busId == "0000" + bus.value.decode()
by_uuid = nvml.nvmlDeviceGetHandleByUUID(f"GPU-{uuid.UUID(bytes=identity.raw)}")
by_bus = nvml.nvmlDeviceGetHandleByPciBusId(bus.value)
facts |= {
    "cuda's first": [nvml.nvmlDeviceGetIndex(by_uuid), nvml.nvmlDeviceGetIndex(by_bus)],
    "after": use_of(gpu),
    "other": use_of(nvml.nvmlDeviceGetHandleByIndex(0)),
    "no such index": status_of(nvml.nvmlDeviceGetHandleByIndex, count),
    "no such uuid": status_of(nvml.nvmlDeviceGetHandleByUUID, "GPU-0"),
    "power": status_of(nvml.nvmlDeviceGetPowerUsage, gpu),
    "power again": status_of(nvml.nvmlDeviceGetPowerUsage, gpu),
}
nvml.nvmlShutdown()
facts["shut down"] = status_of(nvml.nvmlDeviceGetCount)
print(json.dumps(facts))
