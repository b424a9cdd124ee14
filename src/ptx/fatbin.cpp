// A fatbin is a header and then entries, each a header and a payload, all little-endian.
#include "ptx/fatbin.h"

#include "base/input_limits.h"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace heddle::ptx {
namespace {

struct FileHeader {
  uint32_t magic;
  uint16_t version, headerSize;
  uint64_t entriesSize;
};

/// The part that every toolkit writes. The size before compression follows at `sizeOffset`.
struct EntryHeader {
  uint16_t kind, version;
  uint32_t headerSize;
  uint64_t paddedSize;
  uint32_t compressedSize, optionsOffset, codeVersion, target, nameOffset, nameSize;
  uint64_t flags;
};
constexpr uint64_t sizeOffset = 56;

namespace flag {
constexpr uint64_t lz4 = 0x2000;
constexpr uint64_t zstd = 0x8000;
constexpr uint64_t exact = 0x100000;
constexpr uint64_t family = 0x200000;
} // namespace flag

FatbinEntry::Kind kindOf(const EntryHeader& header) {
  switch (header.kind) {
  case 1: return FatbinEntry::Ptx;
  case 2: return FatbinEntry::Cubin;
  case 8: return FatbinEntry::LtoIr;
  default: return FatbinEntry::Other;
  }
}

FatbinEntry::Compression compressionOf(const EntryHeader& header) {
  if ((header.flags & flag::zstd) != 0) return FatbinEntry::Zstd;
  if ((header.flags & flag::lz4) != 0) return FatbinEntry::Lz4;
  return header.compressedSize == 0 ? FatbinEntry::None : FatbinEntry::Unknown;
}

/// Nothing depends on them, so damaged ones read as none.
std::string_view optionsOf(const EntryHeader& header, const Bytes& wholeHeader) {
  struct Extent {
    uint32_t offset, size;
  };
  if (header.optionsOffset == 0 || header.optionsOffset + sizeof(Extent) > wholeHeader.size())
    return {};
  const auto [offset, size] = wholeHeader.read<Extent>(header.optionsOffset, "an entry's options");
  return offset < wholeHeader.size() ? wholeHeader.view().substr(offset, size) : "";
}

FatbinEntry makeEntry(const EntryHeader& header, const Bytes& wholeHeader, const Bytes& payload) {
  FatbinEntry entry{.kind = kindOf(header),
                    .target = header.target,
                    .compression = compressionOf(header),
                    .stored = payload,
                    .size = payload.size(),
                    .options = optionsOf(header, wholeHeader),
                    .namesSource = header.nameSize != 0};
  if ((header.flags & flag::family) != 0) entry.reach = FatbinEntry::Family;
  if ((header.flags & flag::exact) != 0) entry.reach = FatbinEntry::Exact;
  if (entry.compression == FatbinEntry::Lz4 || entry.compression == FatbinEntry::Zstd) {
    entry.stored = payload.slice(0, header.compressedSize, "a compressed fatbin entry");
    entry.size = wholeHeader.read<uint64_t>(sizeOffset, "a fatbin entry's header");
  }
  return entry;
}

/// Lower is better. Equals keep their order in the file.
std::tuple<bool, int64_t, int, const char*> rank(const FatbinEntry& entry, unsigned target) {
  const char* position = entry.stored.view().data();
  if (entry.runsOn(target)) return {false, -int64_t{entry.target}, -entry.reach, position};
  return {true, entry.target, entry.reach, position};
}

/// Asked before the stated size is allocated, so that a damaged one costs nothing.
bool couldExpand(const FatbinEntry& entry) {
  const std::string_view stored = entry.stored.view();
  constexpr uint64_t bestOfLz4 = 255, bestOfZstd = 32768;
  if (entry.compression == FatbinEntry::Lz4)
    return stored.size() <= INT32_MAX && entry.size <= stored.size() * bestOfLz4;
  const uint64_t framed = ZSTD_getFrameContentSize(stored.data(), stored.size());
  return entry.size <= stored.size() * bestOfZstd &&
         (framed == entry.size || framed == ZSTD_CONTENTSIZE_UNKNOWN);
}

std::optional<std::string> expandLz4(std::string_view stored, uint64_t size) {
  std::string text(size, '\0');
  const int written = LZ4_decompress_safe(stored.data(), text.data(),
                                          static_cast<int>(stored.size()), static_cast<int>(size));
  if (written != static_cast<int>(size)) return std::nullopt;
  return text;
}

std::optional<std::string> expandZstd(std::string_view stored, uint64_t size) {
  std::string text(size, '\0');
  if (ZSTD_decompress(text.data(), size, stored.data(), stored.size()) != size) return std::nullopt;
  return text;
}

} // namespace

bool FatbinEntry::runsOn(unsigned gpu) const {
  if (reach == Exact) return target == gpu;
  if (reach == Family && target / 10 != gpu / 10) return false;
  return target <= gpu;
}

bool FatbinEntry::isCubinFor(unsigned gpu) const {
  return kind == Cubin && runsOn(gpu) && target / 10 == gpu / 10;
}

std::string FatbinEntry::contents() const {
  if (compression == None) return std::string(stored.view());
  if (compression == Unknown)
    fail(ErrorKind::Unsupported,
         "{}: its {} is compressed in an unknown way; build it with nvcc --no-compress",
         stored.name(), describe());
  std::optional<std::string> expanded;
  if (couldExpand(*this)) {
    if (size > limit::expandedBytes)
      fail(ErrorKind::Unsupported,
           "{}: its {} would decompress to over the limit of {} MiB; split it into modules",
           stored.name(), describe(), limit::expandedBytes >> 20);
    expanded = (compression == Lz4 ? expandLz4 : expandZstd)(stored.view(), size);
  }
  if (!expanded) stored.failDamaged(fmt::format("its {} does not decompress", describe()));
  return std::move(*expanded);
}

std::string FatbinEntry::describe() const {
  constexpr std::array kinds{"PTX", "SASS", "LTO IR", "other code"};
  constexpr std::array suffixes{"", "f", "a"};
  return fmt::format("{} for sm_{}{}", kinds[kind], target, suffixes[reach]);
}

bool isFatbin(const Bytes& image) { return image.startsWith("\x50\xED\x55\xBA"); }

std::vector<Bytes> fatbinsIn(const Bytes& section) {
  std::vector<Bytes> fatbins;
  for (uint64_t offset = 0;;) {
    offset = section.view().find_first_not_of('\0', offset); // The linker pads them.
    if (offset == std::string_view::npos) return fatbins;
    const auto file = section.read<FileHeader>(offset, "a fatbin's header");
    const Bytes entries = section.slice(offset + file.headerSize, file.entriesSize, "a fatbin");
    fatbins.push_back(section.slice(offset, file.headerSize + entries.size(), "a fatbin"));
    if (!isFatbin(fatbins.back())) section.failDamaged("its device code is not a fatbin");
    offset += fatbins.back().size();
  }
}

std::vector<FatbinEntry> fatbinEntries(const Bytes& image, unsigned target) {
  const auto file = image.read<FileHeader>(0, "the fatbin's header");
  if (file.version != 1)
    fail(ErrorKind::InvalidImage, "{} is a fatbin of version {}, and Heddle reads version 1",
         image.name(), file.version);
  if (file.headerSize < sizeof file) image.failDamaged("the fatbin's header is too short");
  const Bytes all = image.slice(file.headerSize, file.entriesSize, "the fatbin");

  std::vector<FatbinEntry> entries;
  for (uint64_t offset = 0; offset < all.size();) {
    const auto header = all.read<EntryHeader>(offset, "a fatbin entry's header");
    if (header.headerSize < sizeof header) all.failDamaged("a fatbin entry's header is too short");
    const Bytes wholeHeader = all.slice(offset, header.headerSize, "a fatbin entry's header");
    offset += header.headerSize;
    const Bytes payload = all.slice(offset, header.paddedSize, "a fatbin entry");
    offset += header.paddedSize;
    entries.push_back(makeEntry(header, wholeHeader, payload));
  }
  std::ranges::sort(entries, {},
                    [target](const FatbinEntry& entry) { return rank(entry, target); });
  return entries;
}

} // namespace heddle::ptx
