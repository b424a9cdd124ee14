// Stands in for a symbolic link to `heddle` in a wheel, which can hold none. A script would not do:
// Python and the shells change the environment and the signals that the program inherits.
#include "loader/names.h"

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>
#include <unistd.h>

int main(int, char** words) {
  std::array<char, PATH_MAX + sizeof(HEDDLE_LINK_TARGET)> path{};
  const char* missing = "/proc/self/exe";
  if (readlink(missing, path.data(), PATH_MAX) > 0) {
    std::memcpy(std::strrchr(path.data(), '/') + 1, HEDDLE_LINK_TARGET, sizeof(HEDDLE_LINK_TARGET));
    execv(path.data(), words);
    missing = path.data();
  }
  std::fprintf(stderr, "heddle: error: cannot start %s: %s; install heddle-gpu again\n", missing,
               std::strerror(errno));
  return heddle::loader::failureStatus;
}
