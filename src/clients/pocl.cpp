#include "clients/pocl.h"

#include "base/cache/layout.h"
#include "base/files.h"
#include "base/process.h"
#include "base/toolkit.h"
#include "clients/folder.h"

#include <algorithm>
#include <cstdlib>

namespace heddle::clients {
namespace {

namespace fs = std::filesystem;

struct Pocl {
  fs::path listing; ///< The .icd file that names the library.
  fs::path library;
};

bool isFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

/// The user's own choice, the active conda environment, the program's, those in PATH, the system.
std::vector<fs::path> vendorFolders(const fs::path& program) {
  std::vector<fs::path> prefixes{environmentValue("CONDA_PREFIX"),
                                 program.parent_path().parent_path()};
  for (const fs::path folder : split(environmentValue("PATH"), ':'))
    prefixes.push_back((folder / "").parent_path().parent_path());
  prefixes.emplace_back("/");
  std::vector<fs::path> folders{environmentValue("OCL_ICD_VENDORS"),
                                environmentValue("OPENCL_VENDOR_PATH")};
  for (const fs::path& prefix : prefixes)
    if (!prefix.empty()) folders.push_back(prefix / "etc/OpenCL/vendors");
  return folders;
}

std::optional<Pocl> listedIn(const fs::path& listing) {
  if (listing.extension() != ".icd" || !isFile(listing)) return std::nullopt;
  const std::string text = readFile(listing).value_or("");
  const fs::path name = text.substr(0, text.find_first_of("\r\n"));
  if (!name.filename().native().starts_with("libpocl")) return std::nullopt;
  for (const fs::path& folder : std::initializer_list<fs::path>{
           listing.parent_path() / "../../../lib", "/usr/lib64", "/usr/lib/x86_64-linux-gnu"})
    if (const fs::path library = folder / name;
        isFile(library.parent_path() / "pocl/libpocl-devices-cuda.so"))
      return Pocl{fs::absolute(listing), fs::absolute(library)};
  return std::nullopt;
}

std::optional<Pocl> findPocl(const fs::path& program) {
  for (const fs::path& folder : vendorFolders(program)) {
    if (auto pocl = listedIn(folder)) return pocl;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
      if (auto pocl = listedIn(entry.path())) return pocl;
  }
  return std::nullopt;
}

/// PoCL takes its mathematical functions from NVIDIA's libdevice, and looks in few places for it.
void showLibdevice(const Pocl& pocl, const fs::path& ownToolkit) {
  std::vector<fs::path> toolkits{pocl.library.parent_path().parent_path()};
  for (const fs::path& nvcc : toolkitPrograms("nvcc", ownToolkit))
    toolkits.push_back(nvcc.parent_path().parent_path());
  const auto found = std::ranges::find_if(toolkits, [](const fs::path& toolkit) {
    return isFile(toolkit / "nvvm/libdevice/libdevice.10.bc");
  });
  if (found != toolkits.end()) setenv("POCL_CUDA_TOOLKIT_PATH", found->c_str(), 0);
}

/// The lines name PoCL's temporary copy of the source, which must last as long as its cached PTX.
void keepLines() {
  // With DWARF 4, PoCL 7 crashes as it describes a call of printf. The tab keeps the two words one
  // option until they reach clang.
  const std::string lines = "-g\t-dwarf-version=3";
  const std::string flags = environmentValue("POCL_EXTRA_BUILD_FLAGS");
  if (!flags.ends_with(lines))
    setenv("POCL_EXTRA_BUILD_FLAGS", (flags.empty() ? lines : flags + " " + lines).c_str(), 1);
  setenv("POCL_LEAVE_KERNEL_COMPILER_TEMP_FILES", "1", 1);
  // PoCL finds no device if it cannot make its folder.
  if (const auto folder = clientsFolder())
    setenv("POCL_CACHE_DIR", (*folder / cache::poclFolder).c_str(), 1);
}

} // namespace

void preferPocl(const fs::path& program, const fs::path& ownToolkit, bool lines) {
  const std::optional<Pocl> pocl = findPocl(program);
  if (!pocl) return;
  // One for each of the two libOpenCLs that are about: ocl-icd's, and Khronos's.
  setenv("OCL_ICD_VENDORS", pocl->listing.c_str(), 1);
  setenv("OCL_ICD_FILENAMES", pocl->library.c_str(), 1);
  unsetenv("POCL_DEVICES");
  showLibdevice(*pocl, ownToolkit);
  if (lines) keepLines();
}

} // namespace heddle::clients
