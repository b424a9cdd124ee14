// Text files as editors save them. Heddle reads UTF-8.
#pragma once

#include "base/error.h"

#include <string>
#include <string_view>
#include <vector>

namespace heddle {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// Throws if the text starts with the mark of UTF-16 or UTF-32. `name` is for the message.
void refuseWideText(std::string_view text, std::string_view name,
                    ErrorKind kind = ErrorKind::InvalidInput);

/// Without a byte-order mark or line ends, which are LF, CRLF or CR, as for a compiler.
std::vector<std::string> linesOf(std::string_view text);

/// Text that was copied from a web page has no-break spaces.
std::string withPlainSpaces(std::string_view text);

} // namespace heddle
