#include "tools/inspect/tree_picture.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tools/io/text/escape.h"
#include "tools/io/text/hex.h"
#include "tools/io/text/wrap.h"
#include "tools/report/units.h"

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
  for (const std::string_view other : others) {
    const size_t shared = std::ranges::mismatch(key, other).in1 - key.begin();
    differences.insert(std::min(shared, key.size() - 1));
  }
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

// Of a table's end, on an axis along which the data lies evenly. By their bytes, most keys would be
// in one spot.
double AxisX(const admin::FamilyDescription& family, std::string_view key) {
  const double all = std::max(family.bytes_before.rbegin()->second, 1.0);
  return kPlotLeft + kPlotWidth * family.bytes_before.at(std::string(key)) / all;
}

class TreePicture {
 public:
  explicit TreePicture(Spelling spelling) : spelling_(spelling) {}

  void DrawTree(const admin::FamilyDescription& family, const std::string& title) {
    const admin::TableTotals& totals = family.totals;
    Write(20, y_ + 28, R"(font-size="17" font-weight="bold")", Escaped(title));
    Write(20, y_ + 50, R"(fill="#555")",
          absl::StrFormat("Tables: %d, %s. Filters: %s. Wasted reads per miss: %.2g.",
                          totals.tables, HumanBytes(totals.bytes), HumanBytes(totals.filter_bytes),
                          totals.wasted_reads_per_miss));
    y_ += 70;
    if (family.runs.empty())
      return Write(20, y_ - 2, R"(fill="#555")", "Nothing has been flushed to a table yet.");
    for (const admin::RunDescription& run : family.runs) DrawRun(run, family);
    DrawAxis(family);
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

  void DrawRun(const admin::RunDescription& run, const admin::FamilyDescription& family) {
    Write(20, y_ + 18, "", absl::StrCat("level ", run.level));
    Write(kPlotLeft - 10, y_ + 18, R"(text-anchor="end" fill="#555")", HumanBytes(run.bytes));
    for (const admin::TableSummary& table : run.tables) {
      const std::string_view smallest = table.smallest_key;
      const std::string_view largest = table.largest_key;
      const double rate = table.filter_rate;
      const FilterBand& band = BandOf(rate);
      const double x = AxisX(family, smallest);
      const double width = std::max(AxisX(family, largest) - x, 2.0);
      Box(x, width, kRowHeight, band.fill,
          absl::StrFormat("%s: %s, %s keys from %s to %s; its filter passes %s", table.file,
                          HumanBytes(table.bytes), HumanCount(table.keys),
                          KeyLabel(smallest, {largest}, spelling_, 80),
                          KeyLabel(largest, {smallest}, spelling_, 80), Percent(rate)));
      if (width < 8.0 * static_cast<double>(Percent(rate).size() + 1)) continue;
      Write(x + width / 2, y_ + 18, absl::StrFormat(R"(text-anchor="middle" fill="%s")", band.ink),
            Percent(rate));
    }
    y_ += kRowPitch;
  }

  void DrawAxis(const admin::FamilyDescription& family) {
    constexpr double kLabelWidth = 170;
    constexpr size_t kLabelCharacters = 22;
    std::vector<std::string_view> keys;
    for (const auto& [key, bytes] : family.bytes_before) {
      const bool has_room =
          keys.empty() || (AxisX(family, key) >= AxisX(family, keys.back()) + kLabelWidth &&
                           AxisX(family, key) <= kPlotLeft + kPlotWidth - 2 * kLabelWidth);
      if (has_room || key == family.bytes_before.rbegin()->first) keys.push_back(key);
    }
    for (size_t i = 0; i < keys.size(); ++i) {
      std::vector<std::string_view> neighbours;
      if (i > 0) neighbours.push_back(keys[i - 1]);
      if (i + 1 < keys.size()) neighbours.push_back(keys[i + 1]);
      const bool is_last = i > 0 && i + 1 == keys.size();
      const double x = AxisX(family, keys[i]);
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
  for (const TitledTree& tree : trees) picture.DrawTree(*tree.family, tree.title);
  return std::move(picture).Finish();
}

}  // namespace siftdb::tools
