#include "tools/inspect/tree_picture.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tools/inspect/database_report.h"
#include "tools/report/units.h"
#include "tools/text/escape.h"
#include "tools/text/hex.h"
#include "tools/text/wrap.h"
#include "util/kv/key.h"

namespace siftdb::tools {
namespace {

constexpr double kPictureWidth = 1000;
constexpr double kPlotLeft = 150;
constexpr double kPlotWidth = kPictureWidth - kPlotLeft - 20;
constexpr double kRowPitch = 36;
constexpr double kRowHeight = 28;

struct FilterBand {
  double max_rate;
  const char* name;
  const char* fill;
  const char* ink;
};

// Darker is stronger, which survives colour blindness and a grey printer.
constexpr FilterBand kFilterBands[] = {
    {0.0001, "under 0.01%", "#08306b", "white"}, {0.001, "to 0.1%", "#2166ac", "white"},
    {0.005, "to 0.5%", "#6baed6", "black"},      {0.02, "to 2%", "#c6dbef", "black"},
    {0.999, "more", "#fdd0a2", "black"},         {1, "no filter", "#f0f0f0", "black"}};

const FilterBand& BandOf(double rate) {
  const auto holds = [&](const FilterBand& band) { return rate <= band.max_rate; };
  return *std::find_if(std::begin(kFilterBands), std::end(kFilterBands) - 1, holds);
}

// `text` has been through `Escaped`, so it holds nothing that XML forbids.
std::string XmlText(const std::string& text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

// In at most `room` characters. Of a longer key it shows where it differs from each of `others`.
std::string KeyLabel(std::string_view key, const std::vector<std::string_view>& others,
                     Spelling spelling, size_t room) {
  const auto spell = [&](std::string_view bytes) {
    return spelling.hex ? ToHex(bytes) : Escaped(bytes);
  };
  if (key.size() <= room && spell(key).size() <= room) return spell(key);
  std::set<size_t> differences;
  for (const std::string_view other : others)
    differences.insert(std::min(internal::SharedPrefixSize(key, other), key.size() - 1));
  if (differences.empty()) differences.insert(0);

  const size_t part_room = (room - 1) / differences.size() - 1;
  const auto fits = [&](size_t begin, size_t end) {
    return spell(key.substr(begin, end - begin)).size() <= part_room;
  };
  // Whole characters, which have up to four bytes.
  const auto step = [&](size_t at, int direction) {
    for (int bytes = 0; bytes < 4; ++bytes) {
      at += direction;
      if (at == 0 || at == key.size() || spelling.hex || !ContinuesCharacter(key[at])) break;
    }
    return at;
  };
  std::string label;
  size_t shown = 0;
  for (const size_t difference : differences) {
    if (difference < shown) continue;
    size_t begin = std::max(step(difference + 1, -1), shown);
    size_t end = step(difference, 1);
    for (size_t size = 0; std::exchange(size, end - begin) != end - begin;) {
      if (end < key.size() && fits(begin, step(end, 1))) end = step(end, 1);
      if (begin > shown && step(begin, -1) >= shown && fits(step(begin, -1), end))
        begin = step(begin, -1);
    }
    label += (begin > shown ? "…" : "") + spell(key.substr(begin, end - begin));
    shown = end;
  }
  return label + (shown < key.size() ? "…" : "");
}

// Puts keys on an axis along which the data lies evenly. By their bytes, most would be in one spot.
class KeyAxis {
 public:
  explicit KeyAxis(const internal::Version& version) {
    const std::vector<internal::TableRef> tables = version.tables();
    for (const internal::TableRef& table : tables)
      ends_.insert(ends_.end(), {table->range().smallest, table->range().largest});
    std::ranges::sort(ends_);
    ends_.erase(std::unique(ends_.begin(), ends_.end()), ends_.end());
    bytes_before_.resize(ends_.size());
    for (const internal::TableRef& table : tables) {
      for (size_t end = IndexOf(table->range().smallest) + 1;
           end < ends_.size() && ends_[end] <= table->range().largest; ++end) {
        const bool is_last = ends_[end] == table->range().largest;
        const internal::KeySpan span{ends_[end - 1],
                                     is_last ? std::nullopt : std::optional(ends_[end])};
        bytes_before_[end] += ShareWithin(*table, span) * table->size_bytes();
      }
    }
    std::partial_sum(bytes_before_.begin(), bytes_before_.end(), bytes_before_.begin());
  }

  const std::vector<std::string_view>& ends() const { return ends_; }

  // Of a table's end.
  double X(std::string_view key) const {
    return kPlotLeft +
           kPlotWidth * bytes_before_[IndexOf(key)] / std::max(bytes_before_.back(), 1.0);
  }

 private:
  size_t IndexOf(std::string_view key) const {
    return std::ranges::lower_bound(ends_, key) - ends_.begin();
  }

  std::vector<std::string_view> ends_;
  std::vector<double> bytes_before_;
};

class TreePicture {
 public:
  explicit TreePicture(Spelling spelling) : spelling_(spelling) {}

  void DrawTree(const internal::Version& version, const std::string& title) {
    const std::vector<internal::TableRef> tables = version.tables();
    Write(20, y_ + 28, R"(font-size="17" font-weight="bold")", Escaped(title));
    Write(20, y_ + 50, R"(fill="#555")",
          absl::StrFormat("Tables: %d, %s. Filters: %s. Wasted reads per miss: %.2g.",
                          tables.size(), HumanBytes(TotalBytes(tables)),
                          HumanBytes(TotalFilterBytes(tables)), WastedReadsPerMiss(version)));
    y_ += 70;
    if (tables.empty())
      return Write(20, y_ - 2, R"(fill="#555")", "Nothing has been flushed to a table yet.");
    const KeyAxis axis(version);
    for (int level = 0; level < internal::kLevelCount; ++level) {
      const internal::Run all = version.levels()[level];
      const size_t per_run = level == 0 ? 1 : all.size();
      for (size_t i = 0; i < all.size(); i += per_run)
        DrawRun(level, all.subspan(i, per_run), axis);
    }
    DrawAxis(axis);
  }

  std::string Finish() && {
    DrawLegend();
    return absl::StrFormat(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="%1$g" height="%2$g" )"
        R"(viewBox="0 0 %1$g %2$g" font-family="sans-serif" font-size="12">)"
        "\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n%3$s</svg>\n",
        kPictureWidth, y_, body_);
  }

 private:
  void Write(double x, double y, const std::string& attributes, const std::string& text) {
    absl::StrAppendFormat(&body_, "<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>\n", x, y, attributes,
                          XmlText(text));
  }

  void Box(double x, double width, double height, const char* fill, const std::string& tip) {
    absl::StrAppendFormat(&body_,
                          R"(<rect x="%.1f" y="%.1f" width="%.1f" height="%g" fill="%s" )"
                          "stroke=\"#444\" stroke-width=\"0.5\"><title>%s</title></rect>\n",
                          x, y_, width, height, fill, XmlText(tip));
  }

  void DrawRun(int level, internal::Run run, const KeyAxis& axis) {
    Write(20, y_ + 18, "", absl::StrCat("level ", level));
    Write(kPlotLeft - 10, y_ + 18, R"(text-anchor="end" fill="#555")", HumanBytes(TotalBytes(run)));
    for (const internal::TableRef& table : run) {
      const std::string_view smallest = table->range().smallest;
      const std::string_view largest = table->range().largest;
      const double rate = table->properties().filter_rate;
      const FilterBand& band = BandOf(rate);
      const double x = axis.X(smallest);
      const double width = std::max(axis.X(largest) - x, 2.0);
      Box(x, width, kRowHeight, band.fill,
          absl::StrFormat("%s: %s, %s keys from %s to %s; its filter passes %s",
                          table->table().file().path().filename().native(),
                          HumanBytes(table->size_bytes()), HumanCount(table->key_count()),
                          KeyLabel(smallest, {largest}, spelling_, 80),
                          KeyLabel(largest, {smallest}, spelling_, 80), Percent(rate)));
      if (width < 8.0 * static_cast<double>(Percent(rate).size() + 1)) continue;
      Write(x + width / 2, y_ + 18, absl::StrFormat(R"(text-anchor="middle" fill="%s")", band.ink),
            Percent(rate));
    }
    y_ += kRowPitch;
  }

  void DrawAxis(const KeyAxis& axis) {
    constexpr double kLabelWidth = 170;
    constexpr size_t kLabelCharacters = 22;
    std::vector<std::string_view> keys;
    for (const std::string_view key : axis.ends()) {
      const bool has_room =
          keys.empty() || (axis.X(key) >= axis.X(keys.back()) + kLabelWidth &&
                           axis.X(key) <= kPlotLeft + kPlotWidth - 2 * kLabelWidth);
      if (has_room || key == axis.ends().back()) keys.push_back(key);
    }
    for (size_t i = 0; i < keys.size(); ++i) {
      std::vector<std::string_view> neighbours;
      if (i > 0) neighbours.push_back(keys[i - 1]);
      if (i + 1 < keys.size()) neighbours.push_back(keys[i + 1]);
      const bool is_last = i > 0 && i + 1 == keys.size();
      const double x = axis.X(keys[i]);
      absl::StrAppendFormat(&body_, "<path d=\"M%.1f %.1fv8\" stroke=\"#444\"/>\n", x, y_ - 6);
      Write(x, y_ + 14,
            is_last ? R"(font-family="monospace" text-anchor="end")" : R"(font-family="monospace")",
            KeyLabel(keys[i], neighbours, spelling_, kLabelCharacters));
    }
    Write(kPlotLeft, y_ + 34, R"(fill="#555")",
          "Keys in order, spaced by how much data lies between them");
    y_ += 40;
  }

  void DrawLegend() {
    y_ += 16;
    Write(20, y_ + 12, "", "False positives");
    double x = kPlotLeft;
    for (const FilterBand& band : kFilterBands) {
      Box(x, 22, 16, band.fill, band.name);
      Write(x + 28, y_ + 12, "", band.name);
      x += 125;
    }
    y_ += 36;
  }

  const Spelling spelling_;
  std::string body_;
  double y_ = 0;
};

}  // namespace

std::string DrawTrees(std::span<const TitledTree> trees, Spelling spelling) {
  TreePicture picture(spelling);
  for (const TitledTree& tree : trees) picture.DrawTree(*tree.version, tree.title);
  return std::move(picture).Finish();
}

}  // namespace siftdb::tools
