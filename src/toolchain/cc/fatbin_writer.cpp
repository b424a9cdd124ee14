// ptx/fatbin.cpp reads the same layout.
#include "toolchain/cc/fatbin_writer.h"

#include "toolchain/cc/text.h"

namespace heddle::toolchain {
namespace {

struct FileHeader {
  uint32_t magic = 0xBA55ED50;
  uint16_t version = 1, headerSize = sizeof(FileHeader);
  uint64_t entriesSize = 0;
};

struct PtxHeader {
  uint16_t kind = 1, version = 0x101;
  uint32_t headerSize = 0;
  uint64_t paddedSize = 0;
  uint32_t compressedSize = 0, optionsExtent = offsetof(PtxHeader, optionsOffset);
  uint16_t minorVersion = 0, majorVersion = 0;
  uint32_t target = 0, nameOffset = 0, nameSize = 0;
  uint64_t flags = 0, unused = 0, expandedSize = 0;
  uint32_t optionsOffset = sizeof(PtxHeader), optionsSize = 0;
};

constexpr uint64_t for64BitLinux = 0x11, forOneGpu = 0x100000;

std::string bytesOf(const auto& header) {
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

/// With at least one null after it.
std::string padded(std::string_view text) {
  return std::string(text) + std::string(8 - text.size() % 8, '\0');
}

std::string entry(const Target& target, std::string_view ptx, std::string_view options) {
  const std::string payload = padded(ptx), extra = padded(options);
  const std::string_view version = ptx.substr(ptx.find(".version ") + 1);
  const PtxHeader header = {.headerSize = static_cast<uint32_t>(sizeof(PtxHeader) + extra.size()),
                            .paddedSize = payload.size(),
                            .minorVersion = static_cast<uint16_t>(numberAfter(version, ".")),
                            .majorVersion = static_cast<uint16_t>(numberAfter(version, " ")),
                            .target = target.number,
                            .flags = for64BitLinux | (target.suffix.empty() ? 0 : forOneGpu),
                            .optionsSize = static_cast<uint32_t>(options.size())};
  return bytesOf(header) + extra + payload;
}

} // namespace

std::string writeFatbin(std::span<const Target> targets, std::span<const std::string> texts,
                        std::string_view options) {
  std::string entries;
  for (size_t i = 0; i < targets.size(); ++i) entries += entry(targets[i], texts[i], options);
  return bytesOf(FileHeader{.entriesSize = entries.size()}) + entries;
}

} // namespace heddle::toolchain
