#include "management/smi/request.h"

#include <charconv>
#include <fmt/core.h>
#include <span>
#include <utility>

namespace heddle::management {

const std::string_view usage =
    R"(Heddle's nvidia-smi describes the virtual GPUs of `heddle run`.

  (no options)                    A table of the GPUs
  -L, --list-gpus                 A line for each GPU
  -q, --query                     Details; with these:
    -x, --xml-format                as XML
    -d, --display=SECTION,...       only MEMORY, UTILIZATION, ECC, TEMPERATURE, POWER, CLOCK,
                                    COMPUTE, PIDS or PERFORMANCE
    -u, --unit                      of S-class units, of which there are none
  --query-gpu=FIELD,...           Chosen fields; --help-query-gpu lists them
  --query-compute-apps=FIELD,...  Processes, of which there are none: each has its own GPUs
    --format=csv[,noheader][,nounits]
  -i, --id=ID,...                 Only these GPUs, by index, UUID or PCI bus id
  -f, --filename=FILE             Write to FILE
  -l, --loop[=SECONDS]            Repeat, every 5 seconds unless said
  -lms, --loop-ms=MILLISECONDS    The same
  --version, -h, --help
)";

namespace {

using Kind = Request::Kind;

[[noreturn]] void refuse(const std::string& message) {
  throw Failure(Failure::BadArgument, message);
}

std::vector<std::string> listOf(std::string text) {
  std::erase(text, ' ');
  return split(text, ',');
}

class Parser {
public:
  explicit Parser(const Command& words) : rest_(words) {}

  Request parse() {
    while (!rest_.empty()) {
      const std::string word = take();
      const size_t equals = word.find('=');
      flag_ = word.substr(0, equals);
      if (equals != std::string::npos) attached_ = word.substr(equals + 1);
      parseFlag();
      if (attached_) refuse(fmt::format("{} takes no value", flag_));
    }
    const bool isCsv = request_.kind == Kind::Gpus || request_.kind == Kind::Processes;
    if (hasFormat_ && !isCsv) refuse("--format is for --query-gpu and --query-compute-apps");
    if (isCsv && !request_.csv) refuse(fmt::format("{} needs --format=csv", chosenBy_));
    const bool narrowed = !request_.sections.empty();
    if ((request_.xml || request_.units || narrowed) && request_.kind != Kind::Details)
      refuse("-x, -u and -d go with -q");
    if (narrowed && (request_.xml || request_.units)) refuse("-d goes with neither -x nor -u");
    return request_;
  }

private:
  bool is(std::string_view brief, std::string_view whole) const {
    return flag_ == whole || (!brief.empty() && flag_ == brief);
  }

  std::string take() { return std::exchange(rest_, rest_.subspan(1))[0]; }

  bool hasValue() const { return attached_ || (!rest_.empty() && !rest_[0].starts_with('-')); }

  std::string value() {
    std::string text = attached_ || !hasValue() ? attached_.value_or("") : take();
    attached_.reset();
    if (text.empty()) refuse(fmt::format("{} needs a value", flag_));
    return text;
  }

  unsigned number() {
    const std::string text = value();
    unsigned result = 0;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, result).ptr != end || result == 0)
      refuse(fmt::format("{} takes a number above zero, and not '{}'", flag_, text));
    return result;
  }

  void choose(Kind kind) {
    if (request_.kind != Kind::Table && request_.kind != kind)
      refuse(fmt::format("{} and {} exclude each other", chosenBy_, flag_));
    request_.kind = kind;
    chosenBy_ = flag_;
    if (kind == Kind::Gpus || kind == Kind::Processes) request_.fields = listOf(value());
  }

  void parseFormat() {
    hasFormat_ = true;
    for (const std::string& option : listOf(value())) {
      if (option == "csv")
        request_.csv = true;
      else if (option == "noheader")
        request_.noHeader = true;
      else if (option == "nounits")
        request_.noUnits = true;
      else
        refuse(fmt::format("--format takes csv, noheader and nounits, and not '{}'", option));
    }
  }

  void parseFlag() {
    if (is("-L", "--list-gpus")) return choose(Kind::List);
    if (is("-q", "--query")) return choose(Kind::Details);
    if (is("", "--query-gpu")) return choose(Kind::Gpus);
    if (is("", "--query-compute-apps")) return choose(Kind::Processes);
    if (is("", "--help-query-gpu")) return choose(Kind::Fields);
    if (is("", "--version")) return choose(Kind::Version);
    if (is("-h", "--help")) return choose(Kind::Help);
    if (is("", "--format")) return parseFormat();

    if (is("-x", "--xml-format"))
      request_.xml = true;
    else if (is("-u", "--unit"))
      request_.units = true;
    else if (is("-d", "--display"))
      request_.sections = listOf(value());
    else if (is("-i", "--id"))
      request_.ids = listOf(value());
    else if (is("-f", "--filename"))
      request_.file = value();
    else if (is("-l", "--loop"))
      request_.period = std::chrono::seconds(hasValue() ? number() : 5);
    else if (is("-lms", "--loop-ms"))
      request_.period = std::chrono::milliseconds(number());
    else
      refuse(fmt::format("Heddle's nvidia-smi has no '{}', as its GPUs are virtual; see "
                         "`nvidia-smi --help`, or use a real GPU with `heddle run --gpu`",
                         flag_));
  }

  std::span<const std::string> rest_;
  std::string flag_, chosenBy_;
  std::optional<std::string> attached_; ///< What follows the flag's `=`.
  bool hasFormat_ = false;
  Request request_;
};

} // namespace

Request parseRequest(const Command& words) { return Parser(words).parse(); }

} // namespace heddle::management
