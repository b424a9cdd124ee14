// Finds the PTX in what programs hand to the driver: PTX text, a fatbin, the wrapper around one
// that nvcc registers (with its list of -rdc modules), or a cubin that carries its PTX.
#pragma once

#include "ptx/bytes.h"
#include "ptx/program.h"

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace heddle::ptx {

struct Image {
  const void* data = nullptr;
  std::optional<size_t> size; ///< Unknown in cuModuleLoadData, and always for a wrapper.
  std::string name;           ///< What messages call it.
  /// Whether its modules keep the cubins for other GPUs than the target too (ptx/assembly.h).
  bool keepsAllCubins = false;
  std::optional<uint32_t> maxRegisters; ///< Asked for by the program as it loads the image.
  std::string_view linked; ///< If it was compiled separately, the fatbin that it was linked into.
  /// Gives a cubin's PTX, for a caller that knows of more than the copy that the cubin carries.
  std::vector<std::string> (*ptxOfCubin)(const Bytes& cubin) = nullptr;
};

/// Of several targets, takes the newest that `target` (90 for sm_90) runs, else the oldest. The
/// result keeps no pointer into the image. Throws Error{NoPtx} with the nvcc flag that adds PTX,
/// Error{InvalidImage} or Error{InvalidPtx}.
std::shared_ptr<const Program> loadProgram(const Image& image, unsigned target);

/// The modules that `loadProgram` would link, for a caller that links several images. It throws
/// the same errors. NVIDIA's device runtime is left out, so the result may be empty.
std::vector<std::unique_ptr<Module>> loadModules(const Image& image, unsigned target);

struct Unwrapped {
  const void* image = nullptr;
  std::vector<const void*> unlinked; ///< The -rdc modules that were linked into it.
};

/// What a wrapper points at. Any other image stands for itself.
Unwrapped unwrap(const void* image);

bool isLtoIr(const Bytes& image);

/// libcudadevrt talks to NVIDIA's driver through private calls, so its PTX is of no use: the
/// functions that it defines are Heddle's to supply.
bool isDeviceRuntime(const Module& module);

/// The kernels that a program defines, each once.
std::vector<std::string_view> kernelNames(const Program& program);

} // namespace heddle::ptx
