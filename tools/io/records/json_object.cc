#include "tools/io/records/json_object.h"

#include <iterator>

#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "tools/report/json.h"

namespace siftdb::tools {
namespace {

// Lets the listener see how far the parser has read.
struct WatchedIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;  // NOLINT(readability-identifier-naming)
  using pointer = const char*;             // NOLINT(readability-identifier-naming)
  using reference = const char&;           // NOLINT(readability-identifier-naming)

  const char** position;

  reference operator*() const { return **position; }
  WatchedIterator& operator++() {
    ++*position;
    return *this;
  }
  bool operator==(const WatchedIterator& other) const { return *position == *other.position; }
};

// The names of the methods are nlohmann's.
class MemberListener {
 public:
  MemberListener(std::string_view text, std::vector<JsonMember>& members)
      : next_(text.data()), end_(text.data() + text.size()), members_(members) {}

  absl::Status Parse() {
    nlohmann::json::sax_parse(WatchedIterator{&next_}, WatchedIterator{&end_}, this);
    return status_;
  }

  bool null() { return EndValue(); }
  bool boolean(bool /*value*/) { return EndValue(); }
  bool number_integer(int64_t /*value*/) { return EndNumber(); }
  bool number_unsigned(uint64_t /*value*/) { return EndNumber(); }
  bool number_float(double /*value*/, const std::string& /*text*/) { return EndNumber(); }
  bool binary(nlohmann::json::binary_t& /*value*/) { return EndValue(); }

  bool string(std::string& value) {
    if (depth_ == 1) members_.back().string = value;
    if (depth_ == 2 && is_in_base64_) members_.back().base64 = value;
    return EndValue();
  }

  bool key(std::string& name) {
    if (depth_ == 1) {
      members_.push_back({name});
      value_start_ = next_;
      inner_members_ = 0;
    } else if (depth_ == 2) {
      members_.back().base64.reset();
      ++inner_members_;
    }
    is_in_base64_ = depth_ == 2 && inner_members_ == 1 && name == kBase64Member;
    return true;
  }

  bool start_object(size_t /*size*/) {
    ++depth_;
    return true;
  }
  bool start_array(size_t /*size*/) { return depth_++ > 0 || NotAnObject(); }
  bool end_object() { return --depth_ == 0 || EndValue(); }
  bool end_array() { return end_object(); }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) {
    // Its message is "[id] parse error at ...: cause; last read: ...".
    std::string_view cause = error.what();
    cause = cause.substr(0, cause.find("; last read"));
    const size_t dash = cause.find(" - ");
    cause = cause.substr(dash != std::string::npos ? dash + 3 : cause.find(' ') + 1, 200);
    status_ = absl::InvalidArgumentError(
        absl::StrCat("not JSON at byte ", position, " (", std::string(cause),
                     "); each line must be one whole object, as jq -c writes them"));
    return false;
  }

 private:
  bool NotAnObject() {
    status_ = absl::InvalidArgumentError(
        "not a JSON object; each line must be one, as jq -c '.[]' makes of an array");
    return false;
  }

  bool EndValue() {
    if (depth_ == 0) return NotAnObject();
    if (depth_ > 1) return true;
    const std::string_view source(value_start_, next_);
    members_.back().source = source.substr(source.find_first_not_of(" \t:"));
    return true;
  }

  // The parser has read the byte after it too.
  bool EndNumber() {
    if (!EndValue()) return false;
    std::string_view& source = members_.back().source;
    if (depth_ == 1) source = source.substr(0, source.find_last_of("0123456789") + 1);
    return true;
  }

  const char* next_;
  const char* end_;
  std::vector<JsonMember>& members_;
  const char* value_start_ = nullptr;
  size_t depth_ = 0;
  size_t inner_members_ = 0;
  bool is_in_base64_ = false;
  absl::Status status_;
};

}  // namespace

absl::Status ParseJsonObject(std::string_view text, std::vector<JsonMember>& members) {
  members.clear();
  return MemberListener(text, members).Parse();
}

}  // namespace siftdb::tools
