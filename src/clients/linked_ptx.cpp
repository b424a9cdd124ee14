#include "clients/linked_ptx.h"

#include "base/log.h"
#include "base/process.h"
#include "base/settings.h"
#include "clients/kept_ptx.h"
#include "clients/lines.h"
#include "ptx/cubin.h"
#include "ptx/fatbin.h"
#include "ptx/host_objects.h"
#include "ptx/image.h"
#include "ptx/outline.h"

#include <algorithm>
#include <set>

namespace heddle::clients {
namespace {

using Modules = std::vector<std::unique_ptr<ptx::Module>>;

/// The input itself, unless it is a file of the host's.
std::vector<ptx::Bytes> imagesIn(const LinkInput& input) {
  const ptx::Bytes bytes(input.bytes.data(), input.bytes.size(), input.name);
  if (isArchive(bytes)) return fatbinsOfArchive(bytes);
  return isHostObject(bytes) ? fatbinsOfObject(bytes) : std::vector{bytes};
}

bool hasLtoIr(const ptx::Bytes& image) {
  if (!isFatbin(image)) return isLtoIr(image);
  return std::ranges::count(fatbinEntries(image, 0), ptx::FatbinEntry::LtoIr,
                            &ptx::FatbinEntry::kind) > 0;
}

Modules modulesOf(const ptx::Bytes& image, unsigned target) {
  try {
    return ptx::loadModules({.data = image.view().data(),
                             .size = image.size(),
                             .name = std::string(image.name()),
                             .ptxOfCubin = ptxOfCubin},
                            target);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NoPtx) throw;
    if (environmentValue(variable::gpu).empty())
      logWarning(fmt::format("{}. Kernels that need it will fail", error.what()));
    return {};
  }
}

/// Those that no other module of a link may define.
std::vector<std::string> ownNames(const ptx::Module& module) {
  std::vector<std::string> names;
  const auto add = [&](const auto& entities) {
    for (const auto& entity : entities)
      if (entity.linkage == ptx::Linkage::Visible && isDefinition(entity))
        names.emplace_back(entity.name);
  };
  add(module.functions());
  add(module.variables());
  return names;
}

/// Leaves out a module that repeats a name, as a member of an archive may that was not needed.
void addReadyMade(const Modules& modules, std::vector<std::string>& texts) {
  std::set<std::string> taken;
  for (const std::string& text : texts)
    std::ranges::move(ownNames({text, "a linked cubin"}), std::inserter(taken, taken.end()));
  for (const auto& module : modules) {
    const std::vector<std::string> names = ownNames(*module);
    if (std::ranges::any_of(names, [&](const auto& name) { return taken.contains(name); }))
      continue;
    taken.insert(names.begin(), names.end());
    texts.emplace_back(module->text());
  }
}

} // namespace

bool holdsLtoIr(const LinkInput& input) { return std::ranges::any_of(imagesIn(input), hasLtoIr); }

std::vector<std::string> linkedPtx(const ptx::Bytes& cubin, std::span<const LinkInput> inputs,
                                   const std::string& optimised) {
  auto [target, texts] = ptx::readCubin(cubin);
  Modules modules;
  for (const LinkInput& input : inputs)
    for (const ptx::Bytes& image : imagesIn(input))
      if (optimised.empty() ? !isLtoIr(image) : !hasLtoIr(image))
        std::ranges::move(modulesOf(image, target), std::back_inserter(modules));

  for (std::string& text : texts) {
    const auto whole = std::ranges::find_if(
        modules, [&](const auto& module) { return isStrippedFrom(text, module->text()); });
    if (whole != modules.end()) {
      text = (*whole)->text();
      modules.erase(whole);
    } else if (isStrippedFrom(text, optimised)) {
      text = optimised;
    }
  }
  if (!modules.empty()) addReadyMade(modules, texts);
  return std::move(texts);
}

} // namespace heddle::clients
