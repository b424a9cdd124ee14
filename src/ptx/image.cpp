// Tells the kinds of image apart, and gathers the PTX from each.
#include "ptx/image.h"

#include "base/error.h"
#include "base/input_limits.h"
#include "base/log.h"
#include "base/pytorch.h"
#include "base/text.h"
#include "ptx/assembly.h"
#include "ptx/bytes.h"
#include "ptx/characters.h"
#include "ptx/cubin.h"
#include "ptx/fatbin.h"

#include <algorithm>
#include <utility>

namespace heddle::ptx {
namespace {

/// What a compiler's registration code passes to __cudaRegisterFatBinary.
struct Wrapper {
  uint32_t magic, version;
  const void* image;
  const void* const* unlinked; ///< In version 2: the -rdc modules of `image`, then a null.
};

bool isWrapper(const Bytes& image) { return image.startsWith("\xB1\x43\x62\x46"); }

bool looksLikeText(std::string_view text) {
  return text.starts_with(byteOrderMark) ||
         (!text.empty() && (isBlank(text[0]) || (text[0] >= ' ' && text[0] <= '~')));
}

class Gatherer {
public:
  Gatherer(const Image& image, unsigned target)
      : image_(image), name_(image.name), target_(target) {}

  std::vector<std::unique_ptr<Module>> gather(const Bytes& image) {
    if (!image_.linked.empty()) keepLinked({image_.linked.data(), image_.linked.size(), name_});
    if (isWrapper(image) ? addWrapper(image) : add(image)) return std::move(modules_);
    if (isPyTorchLibrary(name_)) fail(ErrorKind::NoPtx, "{}", pyTorchAdvice);
    fail(ErrorKind::NoPtx, "{} has no PTX, which is what Heddle runs: {}", name_, advice());
  }

private:
  // Each of these returns whether it found PTX.

  bool addWrapper(const Bytes& image) {
    // Addresses that were read from a file mean nothing in this process.
    if (image.isBounded())
      fail(ErrorKind::InvalidImage, "{} is the wrapper of a fatbin; pass the fatbin itself", name_);
    const auto wrapper = image.read<Wrapper>(0, "the fatbin's wrapper");
    if (wrapper.version != 1 && wrapper.version != 2)
      fail(ErrorKind::InvalidImage,
           "{} has a fatbin wrapper of version {}, and Heddle reads versions 1 and 2", name_,
           wrapper.version);
    if (wrapper.version == 2 && wrapper.unlinked != nullptr && addUnlinked(wrapper)) return true;
    if (wrapper.image == nullptr) image.failDamaged("the fatbin's wrapper points at nothing");
    return add({wrapper.image, std::nullopt, name_});
  }

  bool addUnlinked(const Wrapper& wrapper) {
    if (wrapper.image != nullptr) keepLinked({wrapper.image, std::nullopt, name_});
    size_t missing = 0;
    for (const void* const* images = wrapper.unlinked; *images != nullptr; ++images)
      if (!add({*images, std::nullopt, name_})) ++missing;
    if (modules_.empty()) return false;
    // The kernels that need nothing from those modules still run.
    if (missing != 0)
      logWarning(fmt::format("{} has no PTX for {} of its separately compiled files, so the "
                             "kernels that need them will fail: {}",
                             name_, missing, advice()));
    return true;
  }

  bool add(const Bytes& image) {
    if (isFatbin(image)) return addFatbin(image);
    if (isElf(image)) {
      Cubin cubin = readCubin(image);
      if (image_.ptxOfCubin) cubin.texts = image_.ptxOfCubin(image);
      if (!cubin.texts.empty()) {
        auto assembly = std::make_shared<Assembly>();
        assembly->cubins->add(image, cubin.target);
        return addTexts(std::move(cubin.texts), assembly);
      }
      return lack(fmt::format("SASS for sm_{}", cubin.target));
    }
    if (isLtoIr(image)) return lack("LTO IR");
    const std::string_view text = image.string();
    refuseWideText(image.isBounded() ? image.view() : text, name_, ErrorKind::InvalidImage);
    if (!looksLikeText(text))
      fail(ErrorKind::InvalidImage, "{} is not PTX, a fatbin or a cubin", name_);
    addText(std::string(text), assemblyWith(""));
    return true;
  }

  bool addFatbin(const Bytes& image) {
    const std::vector<FatbinEntry> entries = fatbinEntries(image, target_);
    const auto best = std::ranges::find(entries, FatbinEntry::Ptx, &FatbinEntry::kind);
    const auto assembly = assemblyWith(best != entries.end() ? best->options : "");
    if (linked_) {
      assembly->cubins = linked_;
    } else {
      keepCubins(entries, *assembly->cubins);
    }
    if (best != entries.end()) {
      addText(best->contents(), assembly);
      return true;
    }
    uint64_t expanded = 0;
    for (const FatbinEntry& entry : entries) {
      if (entry.kind != FatbinEntry::Cubin) continue;
      if (expanded > limit::expandedBytes)
        fail(ErrorKind::NoPtx,
             "{0} has no PTX, and its cubins are over the limit of {1} MiB that is searched for a "
             "copy; add `-gencode arch=compute_{2},code=compute_{2}` to nvcc's flags",
             name_, limit::expandedBytes >> 20, target_);
      const std::string cubin = entry.contents();
      expanded += cubin.size();
      if (addTexts(readCubin({cubin.data(), cubin.size(), name_}).texts, assembly)) return true;
    }
    for (const FatbinEntry& entry : entries) lack(entry.describe());
    return false;
  }

  std::shared_ptr<Assembly> assemblyWith(std::string_view options) const {
    auto assembly = std::make_shared<Assembly>(options);
    if (image_.maxRegisters) assembly->maxRegisters = image_.maxRegisters;
    return assembly;
  }

  void keepCubins(const std::vector<FatbinEntry>& entries, Cubins& cubins) const {
    for (const FatbinEntry& entry : entries)
      if (image_.keepsAllCubins ? entry.kind == FatbinEntry::Cubin : entry.isCubinFor(target_))
        cubins.add(entry);
  }

  /// The machine code of separately compiled modules is what the linker made of them all.
  void keepLinked(const Bytes& image) {
    if (!isFatbin(image)) return;
    linked_ = std::make_shared<Cubins>();
    keepCubins(fatbinEntries(image, target_), *linked_);
  }

  bool addTexts(std::vector<std::string> texts, const std::shared_ptr<Assembly>& assembly) {
    for (std::string& text : texts) addText(std::move(text), assembly);
    return !texts.empty();
  }

  void addText(std::string text, std::shared_ptr<Assembly> assembly) {
    const size_t number = modules_.size() + 1;
    auto module = std::make_unique<Module>(
        std::move(text), number == 1 ? std::string(name_) : fmt::format("{}#{}", name_, number),
        std::move(assembly));
    if (!isDeviceRuntime(*module)) modules_.push_back(std::move(module));
  }

  /// Notes what was found in place of PTX.
  bool lack(std::string found) {
    constexpr size_t mostListed = 64;
    if (instead_.size() < mostListed && std::ranges::count(instead_, found) == 0)
      instead_.push_back(std::move(found));
    return false;
  }

  std::string advice() const {
    std::string held;
    for (const std::string& found : instead_) held += (held.empty() ? "only " : ", ") + found;
    return fmt::format("it holds {0}. Add `-gencode arch=compute_{1},code=compute_{1}` to nvcc's "
                       "flags (in CMake, put {1} in CMAKE_CUDA_ARCHITECTURES), or build a cubin "
                       "with -lineinfo",
                       held.empty() ? "no code" : held, target_);
  }

  const Image& image_;
  std::string_view name_;
  unsigned target_;
  std::shared_ptr<Cubins> linked_;
  std::vector<std::unique_ptr<Module>> modules_;
  std::vector<std::string> instead_;
};

} // namespace

std::vector<std::unique_ptr<Module>> loadModules(const Image& image, unsigned target) {
  if (image.data == nullptr || image.size == 0U)
    fail(ErrorKind::InvalidImage, "{} is empty", image.name);
  return Gatherer(image, target).gather({image.data, image.size, image.name});
}

std::shared_ptr<const Program> loadProgram(const Image& image, unsigned target) {
  return std::make_shared<const Program>(loadModules(image, target));
}

Unwrapped unwrap(const void* image) {
  const Bytes bytes(image, std::nullopt, "a module");
  if (!isWrapper(bytes)) return {image};
  const auto wrapper = bytes.read<Wrapper>(0, "the fatbin's wrapper");
  Unwrapped parts{wrapper.image};
  if (wrapper.version == 2 && wrapper.unlinked != nullptr)
    for (const void* const* each = wrapper.unlinked; *each != nullptr; ++each)
      parts.unlinked.push_back(*each);
  return parts;
}

bool isLtoIr(const Bytes& image) {
  return image.startsWith("\xED\x43\x4E\x7F") || image.startsWith("BC\xC0\xDE");
}

bool isDeviceRuntime(const Module& module) {
  const Function* function = module.function("cudaGetParameterBufferV2");
  return function != nullptr && function->isDefined() && function->linkage == Linkage::Visible;
}

std::vector<std::string_view> kernelNames(const Program& program) {
  std::vector<std::string_view> names;
  for (const auto& module : program.modules())
    for (const Function& function : module->functions())
      if (function.isKernel && program.function(function.name).entity == &function)
        names.push_back(function.name);
  return names;
}

} // namespace heddle::ptx
