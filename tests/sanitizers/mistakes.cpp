// Makes the mistake that its argument names, for a sanitizer to find.
#include <climits>
#include <string_view>
#include <thread>
#include <vector>

int main(int count, char** words) {
  const std::string_view mistake = count == 2 ? words[1] : "";
  std::vector<int> values(count);
  if (mistake == "overrun") return values[count];
  if (mistake == "overflow") return INT_MAX - 1 + count;
  // On a thread of its own, so that no stack or register keeps the pointer.
  if (mistake == "leak") std::thread([&] { values[0] = *new int(count); }).join();
  if (mistake == "race") {
    const std::jthread other([&] { ++values[0]; });
    ++values[0];
  }
  return 0;
}
