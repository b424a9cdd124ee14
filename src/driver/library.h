// A program that belongs to no context: it becomes a module in each one that uses it.
#pragma once

#include "driver/module.h"

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace heddle::driver {

class LibraryKernel;

/// Safe to use from several threads.
class Library : public Handled<CUlibrary>, public std::enable_shared_from_this<Library> {
public:
  explicit Library(ProgramPointer program) : program_(std::move(program)) {}
  /// Ends the handles of its kernels and modules.
  void unload();

  const ptx::Program& program() const { return *program_; }
  std::shared_ptr<Module> moduleIn(Context& context);
  /// Refuses with CUDA_ERROR_NOT_FOUND.
  CUkernel kernel(std::string_view name);

private:
  ProgramPointer program_;
  std::mutex mutex_;
  std::map<CUcontext, CUmodule> modules_; ///< A reset of the context ends its module.
  /// The module that has the managed variables, which all contexts share and no reset ends.
  std::shared_ptr<Module> managed_;
  std::map<std::string, CUkernel, std::less<>> kernels_;
};

/// Safe to use from several threads.
class LibraryKernel : public Handled<CUkernel> {
public:
  LibraryKernel(std::shared_ptr<Library> library, std::string_view name)
      : library_(std::move(library)), name_(name) {}

  Library& library() const { return *library_; }
  const std::string& name() const { return name_; }
  std::shared_ptr<Function> functionIn(Context& context);
  /// For the device's contexts, present and future.
  void setAttribute(const Device& device, CUfunction_attribute which, int value);

private:
  std::shared_ptr<Library> library_;
  std::string name_;
  std::mutex mutex_;
  std::map<CUcontext, CUfunction> functions_;
  std::map<CUdevice, std::map<CUfunction_attribute, int>> attributes_;
};

/// Launches and occupancy queries take a CUkernel in place of a CUfunction. It then means its
/// function in `context`.
std::shared_ptr<Function> functionFor(CUfunction handle, Context& context);

} // namespace heddle::driver
