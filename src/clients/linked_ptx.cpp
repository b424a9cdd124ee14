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
#include <map>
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

/// Where the `.file` and `.section` directives start that follow a module's functions.
size_t startOfDebugParts(const ptx::Module& module) {
  size_t last = 0;
  for (const ptx::Function& function : module.functions())
    last = std::max<size_t>(last, function.span.end);
  const std::string_view text = module.text();
  return std::min({text.find(".file", last), text.find(".section", last), text.size()});
}

/// When some inputs are not LTO IR, the linker keeps symbols that it drops from the LTO IR alone.
/// So two texts differ, but most functions are the same in both, and can have their lines back.
std::string withBodiesFrom(const ptx::Module& stripped, const ptx::Module& whole) {
  const auto bodyOf = [](const ptx::Module& module, const ptx::Function& function) {
    return module.text().substr(function.body.begin, function.body.end - function.body.begin);
  };
  std::map<uint32_t, const ptx::Function*, std::greater<>> lastFirst;
  for (const ptx::Function& function : stripped.functions())
    if (function.isDefined()) lastFirst[function.body.begin] = &function;
  std::string text(stripped.text().substr(0, startOfDebugParts(stripped)));
  bool isChanged = false;
  for (const auto& [begin, function] : lastFirst) {
    const ptx::Function* twin = whole.function(function->name);
    const std::string_view body = bodyOf(stripped, *function);
    if (!twin || !isStrippedFrom(body, bodyOf(whole, *twin))) continue;
    text.replace(begin, body.size(), bodyOf(whole, *twin));
    isChanged = true;
  }
  return isChanged ? text.append(whole.text().substr(startOfDebugParts(whole)))
                   : std::string(stripped.text());
}

} // namespace

bool holdsLtoIr(const LinkInput& input) {
  const std::vector<ptx::Bytes> images = imagesIn(input);
  return !images.empty() && std::ranges::all_of(images, hasLtoIr);
}

std::vector<std::string> linkedPtx(const ptx::Bytes& cubin, std::span<const LinkInput> inputs,
                                   const std::optional<std::string>& optimised) {
  auto [target, texts] = ptx::readCubin(cubin);
  Modules modules;
  for (const LinkInput& input : inputs)
    for (const ptx::Bytes& image : imagesIn(input))
      if (optimised ? !hasLtoIr(image) : !isLtoIr(image))
        std::ranges::move(modulesOf(image, target), std::back_inserter(modules));

  for (std::string& text : texts) {
    const auto whole = std::ranges::find_if(
        modules, [&](const auto& module) { return isStrippedFrom(text, module->text()); });
    if (whole != modules.end()) {
      text = (*whole)->text();
      modules.erase(whole);
    } else if (optimised && isStrippedFrom(text, *optimised)) {
      text = *optimised;
    } else if (optimised && !optimised->empty()) {
      text = withBodiesFrom({text, "a linked cubin"}, {*optimised, "linked LTO IR"});
    }
  }
  if (!modules.empty()) addReadyMade(modules, texts);
  return std::move(texts);
}

} // namespace heddle::clients
