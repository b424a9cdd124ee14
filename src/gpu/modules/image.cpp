#include "gpu/modules/image.h"

#include "clients/kept_ptx.h"
#include "gpu/nvidia_libraries.h"
#include "ptx/assembly.h"
#include "ptx/cubin.h"
#include "ptx/image.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace heddle::gpu {
namespace {

using ptx::FatbinEntry;

/// Of those that qualify, the newest and most specific.
template <class Test> const FatbinEntry* best(const std::vector<FatbinEntry>& entries, Test test) {
  const FatbinEntry* found = nullptr;
  for (const FatbinEntry& entry : entries)
    if (test(entry) && (found == nullptr || std::pair(entry.target, entry.reach) >
                                                std::pair(found->target, found->reach)))
      found = &entry;
  return found;
}

bool isPtxFor(const FatbinEntry& entry, unsigned gpu) {
  return entry.kind == FatbinEntry::Ptx && entry.runsOn(gpu);
}

bool mayCarryPtx(const FatbinEntry& entry) {
  return entry.kind == FatbinEntry::Cubin && entry.namesSource;
}

std::string advice(unsigned gpu) {
  return fmt::format("add `-gencode arch=compute_{0},code=[sm_{0},compute_{0}]` to nvcc's flags",
                     gpu);
}

} // namespace

struct Image::Unit {
  struct Choice {
    std::vector<std::string> texts;
    std::string_view options;
    bool isUnlike = false;
  };

  Unit(const Input& input, const void* data)
      : name(input.name), options(input.options), data(data), size(input.size), lasts(input.lasts) {
    if (!lasts) read();
  }

  void read() {
    std::call_once(isRead, [this] {
      try {
        if (data != nullptr) take({data, size, name});
      } catch (const Error& error) {
        damage = error.what();
      }
    });
  }

  void take(const ptx::Bytes& image) {
    if (ptx::isElf(image)) {
      texts = clients::ptxOfCubin(image);
    } else if (ptx::isFatbin(image)) {
      entries = ptx::fatbinEntries(image, 0);
      if (!lasts)
        for (FatbinEntry& entry : entries) detach(entry);
    } else if (const std::string_view text = image.string();
               text.find(".version") != std::string_view::npos) {
      texts.emplace_back(text);
    }
  }

  void detach(FatbinEntry& entry) {
    const bool isWanted = entry.kind == FatbinEntry::Ptx || mayCarryPtx(entry);
    const std::string& stored = copies.emplace_back(isWanted ? entry.stored.view() : "");
    entry.stored = {stored.data(), stored.size(), name};
    entry.options = copies.emplace_back(entry.options);
  }

  Choice choose(unsigned gpu, unsigned builtFor) {
    read();
    if (entries.empty()) return {texts};
    const FatbinEntry* newest = best(entries, [&](auto& each) { return isPtxFor(each, gpu); });
    const FatbinEntry* cubin = best(entries, [&](auto& each) { return each.isCubinFor(gpu); });
    // With no cubin, the driver compiles the newest.
    const FatbinEntry* same =
        cubin == nullptr || builtFor == 0 ? newest : best(entries, [&](const FatbinEntry& each) {
          return isPtxFor(each, gpu) && each.target == builtFor &&
                 (each.reach == cubin->reach || each.target != cubin->target);
        });
    if (same != nullptr) return {{same->contents()}, same->options};
    if (cubin != nullptr && mayCarryPtx(*cubin)) {
      const std::string contents = cubin->contents();
      Choice carried{ptx::readCubin({contents.data(), contents.size(), name}).texts};
      if (!carried.texts.empty()) return carried;
    }
    return newest != nullptr ? Choice{{newest->contents()}, newest->options, true} : Choice{};
  }

  const std::string name, options;
  const void* const data;
  const std::optional<size_t> size;
  const bool lasts;

  std::once_flag isRead;
  std::vector<std::string> texts;
  std::vector<FatbinEntry> entries;
  std::list<std::string> copies; ///< What `entries` point into, if the image has gone.
  std::string damage;
};

void Image::add(const Input& input) {
  // Addresses that were read from a file mean nothing in this process.
  const ptx::Unwrapped parts = input.size ? ptx::Unwrapped{input.data} : ptx::unwrap(input.data);
  for (const void* data : parts.unlinked) units_.push_back(std::make_shared<Unit>(input, data));
  (parts.unlinked.empty() ? units_.emplace_back() : whole_) =
      std::make_shared<Unit>(input, parts.image);
}

void Image::add(const Image& other) {
  units_.insert(units_.end(), other.units_.begin(), other.units_.end());
}

bool Image::mayHavePtx(unsigned gpu) const {
  return std::ranges::any_of(units_, [gpu](const std::shared_ptr<Unit>& unit) {
    unit->read();
    return !unit->texts.empty() || std::ranges::any_of(unit->entries, [gpu](const auto& entry) {
      return isPtxFor(entry, gpu) || (entry.isCubinFor(gpu) && mayCarryPtx(entry));
    });
  });
}

Image::Linked Image::link(unsigned gpu, unsigned builtFor) const {
  Linked linked;
  std::vector<std::unique_ptr<ptx::Module>> modules;
  const auto take = [&](Unit& unit) {
    Unit::Choice choice = unit.choose(gpu, builtFor);
    if (!unit.damage.empty()) linked.whyNot = "its PTX cannot be read: " + unit.damage;
    for (std::string& text : choice.texts) {
      auto module = std::make_unique<ptx::Module>(
          std::move(text),
          modules.empty() ? unit.name : fmt::format("{}#{}", unit.name, modules.size() + 1),
          std::make_shared<ptx::Assembly>(fmt::format("{} {}", choice.options, unit.options)));
      if (ptx::isDeviceRuntime(*module)) continue;
      if (choice.isUnlike) linked.unlike.insert(module.get());
      modules.push_back(std::move(module));
    }
  };
  try {
    for (const std::shared_ptr<Unit>& unit : units_) take(*unit);
    if (modules.empty() && whole_) take(*whole_);
    if (!modules.empty()) linked.program = std::make_shared<const ptx::Program>(std::move(modules));
  } catch (const Error& error) {
    const std::string_view message = error.what();
    return {.whyNot =
                fmt::format("its PTX cannot be read: {}", message.substr(0, message.find('\n')))};
  }
  return linked;
}

Image::Found Image::find(std::string_view kernel, unsigned gpu, unsigned builtFor) const {
  // A few of their kernels have PTX, and race by design.
  if (!units_.empty() && units_[0] && isNvidiasLibrary(units_[0]->name))
    return {.whyNot = "it is in one of NVIDIA's libraries"};
  const std::lock_guard lock(mutex_);
  auto known = linked_.find({gpu, builtFor});
  if (known == linked_.end())
    known = linked_.emplace(std::pair(gpu, builtFor), link(gpu, builtFor)).first;
  const Linked& linked = known->second;

  const auto entry = linked.program ? linked.program->function(kernel) : ptx::FunctionSymbol{};
  if (!entry || !entry->isKernel)
    return {.whyNot = !linked.whyNot.empty()
                          ? linked.whyNot
                          : "it has no PTX for this GPU; if it is yours, " + advice(gpu)};
  // __CUDA_ARCH__ may have made it another program than the one that the host's code expects.
  if (linked.unlike.contains(entry.module))
    return {.whyNot = fmt::format("its PTX is for another architecture than its machine code; {}",
                                  advice(gpu))};
  return {linked.program, entry};
}

} // namespace heddle::gpu
