// One value of a report, spelled for each place that it may go.

#ifndef SIFTDB_TOOLS_REPORT_CELL_H_
#define SIFTDB_TOOLS_REPORT_CELL_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace siftdb::tools {

enum class Tint { kNone, kHeading, kFaint, kGood, kWarning, kBad };

// What the user asked for with --json and --hex.
struct Spelling {
  bool json = false;
  bool hex = false;
};

struct Cell {
  // A cell that is left like this has no value.
  std::string json = "null";
  std::string exact = "-";  // for a pipe
  std::string human = "-";  // for a terminal
  bool is_number = false;
  Tint tint = Tint::kNone;

  static Cell Text(std::string_view text, Tint tint = Tint::kNone);
  static Cell Key(std::optional<std::string_view> key, Spelling spelling);
  static Cell YesOrNo(bool answer);
  // The word that an option takes for `value`.
  template <typename Value>
  static Cell Choice(const std::vector<std::pair<std::string, Value>>& choices,
                     std::type_identity_t<Value> value) {
    for (const auto& [word, meant] : choices) {
      if (meant == value) return Text(word);
    }
    return {};
  }
  // An offset, a level or a sequence number.
  static Cell Ordinal(uint64_t number);
  static Cell Count(std::optional<uint64_t> count);
  static Cell Bytes(uint64_t bytes);
  static Cell Time(std::chrono::nanoseconds duration);
  // In milliseconds, and no value for `kForever`.
  static Cell TimeToLive(std::chrono::milliseconds life);
  // These three have no value if they would divide by 0.
  static Cell Ratio(double amount, double whole = 1);
  static Cell Share(double amount, double whole = 1);
  static Cell BitsPerKey(uint64_t bytes, uint64_t keys);
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_REPORT_CELL_H_
