#include "gpu/modules/registry.h"

#include "gpu/modules/device.h"
#include "gpu/real_driver.h"

namespace heddle::gpu {
namespace {

unsigned long long currentId() { return currentContext().value_or(Context{}).id; }

} // namespace

Registry& Registry::get() {
  static auto* const registry = new Registry; // Programs unload modules from global destructors.
  return *registry;
}

void Registry::loaded(CUmodule module, std::shared_ptr<const Image> image) {
  const std::optional<Context> context = currentContext();
  if (!context) return;
  const std::lock_guard lock(mutex_);
  modules_[{context->id, module}] =
      std::make_shared<Instance>(*context, std::move(image), module, nullptr);
}

void Registry::loaded(CUlibrary library, std::shared_ptr<const Image> image) {
  const std::lock_guard lock(mutex_);
  libraries_[library] = {std::move(image)};
}

void Registry::gave(CUlibrary library, Member member) {
  const unsigned long long context = std::holds_alternative<CUkernel>(member) ? 0 : currentId();
  const std::lock_guard lock(mutex_);
  members_[{context, member}] = library;
}

void Registry::gave(CUkernel kernel, CUfunction function) {
  if (const auto library = libraryOf({0, kernel})) gave(*library, function);
}

void Registry::unloading(CUmodule module) {
  std::vector<std::shared_ptr<Instance>> gone;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(modules_, [&](const auto& entry) {
      if (entry.first.second == module) gone.push_back(entry.second);
      return entry.first.second == module;
    });
  }
  for (const auto& instance : gone) retire(instance);
}

void Registry::unloading(CUlibrary library) {
  Library gone;
  {
    const std::lock_guard lock(mutex_);
    if (auto node = libraries_.extract(library)) gone = std::move(node.mapped());
    std::erase_if(members_, [&](const auto& entry) { return entry.second == library; });
  }
  for (const auto& [context, instance] : gone.instances) retire(instance);
}

void Registry::retire(const std::shared_ptr<Instance>& instance) {
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(kernels_, [&](const auto& entry) { return entry.second->instance == instance; });
  }
  instance->release();
}

void Registry::ended(const Context& context) {
  const std::lock_guard lock(mutex_);
  const auto isIts = [&](const auto& entry) { return entry.first.first == context.id; };
  std::erase_if(modules_, isIts);
  std::erase_if(members_, isIts);
  std::erase_if(kernels_, isIts);
  for (auto& [handle, library] : libraries_) library.instances.erase(context.id);
}

std::optional<CUlibrary> Registry::libraryOf(Key<Member> member) {
  const std::lock_guard lock(mutex_);
  const auto found = members_.find(member);
  return found == members_.end() ? std::nullopt : std::optional(found->second);
}

/// For a function that came by no call that is hooked. Asking a library loads it, so only those
/// that would be of use are asked.
std::optional<CUlibrary> Registry::searchLibraries(const Kernel& kernel) {
  std::vector<std::pair<CUlibrary, std::shared_ptr<const Image>>> candidates;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [handle, library] : libraries_) candidates.emplace_back(handle, library.image);
  }
  const unsigned gpu = targetOf(kernel.context.device);
  for (const auto& [library, image] : candidates) {
    CUkernel named = nullptr;
    CUfunction function = nullptr;
    if (image->mayHavePtx(gpu) &&
        HEDDLE_REAL(cuLibraryGetKernel)(&named, library, kernel.name.c_str()) == CUDA_SUCCESS &&
        HEDDLE_REAL(cuKernelGetFunction)(&function, named) == CUDA_SUCCESS &&
        function == kernel.function)
      return library;
  }
  return std::nullopt;
}

std::shared_ptr<Instance> Registry::instanceOf(const Kernel& kernel, CUkernel handle) {
  const unsigned long long context = kernel.context.id;
  CUmodule module = nullptr;
  if (HEDDLE_REAL(cuFuncGetModule)(&module, kernel.function) != CUDA_SUCCESS) module = nullptr;
  {
    const std::lock_guard lock(mutex_);
    if (const auto own = modules_.find({context, module}); own != modules_.end())
      return own->second;
  }
  std::optional<CUlibrary> library = libraryOf({0, handle});
  if (!library) library = libraryOf({context, kernel.function});
  if (!library) library = libraryOf({context, module});
  if (CUlibrary told = nullptr; !library && handle != nullptr &&
                                HEDDLE_REAL(cuKernelGetLibrary)(&told, handle) == CUDA_SUCCESS)
    library = told;
  if (!library) library = searchLibraries(kernel);

  const std::lock_guard lock(mutex_);
  const auto found = libraries_.find(library.value_or(nullptr));
  if (found == libraries_.end()) return nullptr;
  std::shared_ptr<Instance>& instance = found->second.instances[context];
  if (!instance)
    instance =
        std::make_shared<Instance>(kernel.context, found->second.image, module, found->first);
  return instance;
}

std::shared_ptr<Kernel> Registry::known(Key<CUfunction> key) {
  std::shared_ptr<Kernel> kernel;
  {
    const std::lock_guard lock(mutex_);
    const auto found = kernels_.find(key);
    if (found == kernels_.end()) return nullptr;
    kernel = found->second;
  }
  if (kernel->instance) return kernel;
  // What was not seen to be loaded is not seen to be unloaded either.
  const char* name = nameOf(key.second);
  if (name != nullptr && kernel->name == name) return kernel;
  const std::lock_guard lock(mutex_);
  kernels_.erase(key);
  return nullptr;
}

std::shared_ptr<Kernel> Registry::kernel(const Context& context, CUfunction handle) {
  if (handle == nullptr) return nullptr;
  if (auto kernel = known({context.id, handle})) return kernel;

  CUfunction function = handle;
  auto* ofLibrary = reinterpret_cast<CUkernel>(handle);
  if (!libraryOf({0, ofLibrary}) && nameOf(handle) != nullptr) {
    ofLibrary = nullptr;
  } else if (HEDDLE_REAL(cuKernelGetFunction)(&function, ofLibrary) != CUDA_SUCCESS) {
    return nullptr;
  }

  std::shared_ptr<Kernel> kernel = known({context.id, function});
  if (!kernel) {
    const char* name = nameOf(function);
    if (name == nullptr) return nullptr;
    kernel = std::make_shared<Kernel>();
    kernel->name = name;
    kernel->context = context;
    kernel->function = function;
    kernel->instance = instanceOf(*kernel, ofLibrary);
    kernel->complete();
  }
  const std::lock_guard lock(mutex_);
  kernel = kernels_.try_emplace({context.id, function}, kernel).first->second;
  if (kernel->instance) kernels_[{context.id, handle}] = kernel;
  return kernel;
}

} // namespace heddle::gpu
