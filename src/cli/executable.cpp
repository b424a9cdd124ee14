#include "cli/executable.h"

#include "base/error.h"
#include "base/log.h"
#include "loader/elf_file.h"
#include "loader/system.h"

#include <cerrno>
#include <cstring>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

constexpr int notFound = 127;
constexpr int notExecutable = 126;

[[noreturn]] void cannotRun(int status, const std::string& name, std::string_view reason) {
  throw CannotExecute(status, fmt::format("cannot run {}: {}", name, reason));
}

fs::path searchPath(const std::string& name) {
  if (const auto found = findInPath(name)) return *found;
  if (isExecutableFile(name))
    cannotRun(notFound, name,
              fmt::format("no such command in PATH; write ./{} for the file here", name));
  if (std::error_code ignored; fs::is_regular_file(name, ignored))
    cannotRun(notFound, name,
              "the file here is not a program or a source file; give the program that uses it");
  cannotRun(notFound, name, "no such command in PATH; check its spelling, or give its path");
}

bool gainsPrivileges(const fs::path& executable) {
  struct stat file = {};
  struct statvfs mount = {};
  if (stat(executable.c_str(), &file) != 0) return false;
  if (statvfs(executable.c_str(), &mount) == 0 && (mount.f_flag & ST_NOSUID)) return false;
  return ((file.st_mode & S_ISUID) && file.st_uid != getuid()) ||
         ((file.st_mode & S_ISGID) && file.st_gid != getgid()) ||
         (getuid() != 0 && getxattr(executable.c_str(), "security.capability", nullptr, 0) > 0);
}

// The dynamic linker has no interpreter either, when it is run as a program.
bool isStatic(const loader::ElfFile& file) {
  return file.valid() && !file.segment(PT_INTERP) && file.section(".gnu.version_d").empty();
}

} // namespace

void requireFile(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) {
    cannotRun(status.type() == fs::file_type::not_found ? notFound : notExecutable, path,
              error.message());
  }
  if (fs::is_directory(status)) cannotRun(notExecutable, path, "it is a folder");
}

fs::path findExecutable(const std::string& name) {
  fs::path path = name.find('/') == std::string::npos ? searchPath(name) : fs::path(name);
  requireFile(path);
  if (!isExecutableFile(path)) {
    cannotRun(notExecutable, path,
              "it is not executable; use `chmod +x`, or put its interpreter before it");
  }
  return path;
}

void checkLoaderReaches(const fs::path& executable) {
  const loader::MappedFile mapped(executable.c_str());
  const loader::ElfFile file(mapped.bytes());
  const bool privileged = gainsPrivileges(executable);
  if (!privileged && !isStatic(file)) return;

  const std::string problem =
      fmt::format("{} {}, so Heddle cannot get into it", executable.native(),
                  privileged ? "is setuid, setgid or has capabilities" : "is fully static");
  if (!file.section(".nv_fatbin").empty()) {
    fail(ErrorKind::Unsupported, "{}; {}", problem,
         privileged ? "run a plain copy of it" : "link it without `-static`");
  }
  logWarning(fmt::format("{}{}", problem,
                         privileged
                             ? " or into the programs that it starts; put `heddle run` after "
                               "it, as in `sudo heddle run COMMAND`"
                             : "; only the programs that it starts run on Heddle"));
}

void becomeProgram(const fs::path& executable, const Command& command) {
  execv(executable.c_str(), argumentVector(command).data());
  const int error = errno;
  if (error == ENOENT) {
    cannotRun(notFound, executable, "the interpreter or dynamic linker that it names is missing");
  }
  if (error != ENOEXEC) cannotRun(notExecutable, executable, std::strerror(error));

  // As in a shell, a text file with no #! line is a shell script.
  const loader::MappedFile file(executable.c_str());
  if (file.bytes().substr(0, 256).find('\0') == std::string_view::npos) {
    execvp(executable.c_str(), argumentVector(command).data());
  }
  cannotRun(notExecutable, executable, "it is not a program for this machine");
}

} // namespace heddle::cli
