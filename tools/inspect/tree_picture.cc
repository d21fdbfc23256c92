#include "tools/inspect/tree_picture.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tools/inspect/database_report.h"
#include "tools/report/units.h"
#include "tools/text/escape.h"
#include "tools/text/hex.h"

namespace siftdb::tools {
namespace {

constexpr double kPictureWidth = 1000;
constexpr double kPlotLeft = 150;
constexpr double kPlotWidth = kPictureWidth - kPlotLeft - 20;
constexpr double kPlotTop = 70;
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

std::string KeyLabel(std::string_view key, Spelling spelling, size_t max_characters) {
  const auto spell = [&](std::string_view bytes) {
    return spelling.hex ? ToHex(bytes) : Escaped(bytes);
  };
  if (key.size() <= max_characters && spell(key).size() <= max_characters) return spell(key);
  // Keys near each other differ at the end.
  key.remove_prefix(key.size() - std::min(key.size(), max_characters));
  while (spell(key).size() >= max_characters) key.remove_prefix(1);
  return "…" + spell(key);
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
  TreePicture(const internal::Version& version, Spelling spelling)
      : version_(version), spelling_(spelling), axis_(version) {}

  std::string Draw(const std::string& title) && {
    const std::vector<internal::TableRef> tables = version_.tables();
    Write(20, 28, R"(font-size="17" font-weight="bold")", Escaped(title));
    Write(20, 50, R"(fill="#555")",
          absl::StrFormat("Tables: %d, %s. Filters: %s. Wasted reads per miss: %.2g.",
                          tables.size(), HumanBytes(TotalBytes(tables)),
                          HumanBytes(TotalFilterBytes(tables)), WastedReadsPerMiss(version_)));
    for (int level = 0; level < internal::kLevelCount; ++level) {
      const internal::Run all = version_.levels()[level];
      const size_t per_run = level == 0 ? 1 : all.size();
      for (size_t i = 0; i < all.size(); i += per_run) DrawRun(level, all.subspan(i, per_run));
    }
    DrawAxis();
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

  void DrawRun(int level, internal::Run run) {
    Write(20, y_ + 18, "", absl::StrCat("level ", level));
    Write(kPlotLeft - 10, y_ + 18, R"(text-anchor="end" fill="#555")", HumanBytes(TotalBytes(run)));
    for (const internal::TableRef& table : run) {
      const double rate = table->properties().filter_rate;
      const FilterBand& band = BandOf(rate);
      const double x = axis_.X(table->range().smallest);
      const double width = std::max(axis_.X(table->range().largest) - x, 2.0);
      Box(x, width, kRowHeight, band.fill,
          absl::StrFormat("%s: %s, %s keys from %s to %s; its filter passes %s",
                          table->table().file().path().filename().native(),
                          HumanBytes(table->size_bytes()), HumanCount(table->key_count()),
                          KeyLabel(table->range().smallest, spelling_, 80),
                          KeyLabel(table->range().largest, spelling_, 80), Percent(rate)));
      if (width < 8.0 * static_cast<double>(Percent(rate).size() + 1)) continue;
      Write(x + width / 2, y_ + 18, absl::StrFormat(R"(text-anchor="middle" fill="%s")", band.ink),
            Percent(rate));
    }
    y_ += kRowPitch;
  }

  void DrawAxis() {
    constexpr double kLabelWidth = 170;
    constexpr size_t kLabelCharacters = 20;
    double free_from = 0;
    for (const std::string_view key : axis_.ends()) {
      const double x = axis_.X(key);
      const bool is_last = key == axis_.ends().back() && free_from > 0;
      if (!is_last && (x < free_from || x > kPlotLeft + kPlotWidth - 1.8 * kLabelWidth)) continue;
      absl::StrAppendFormat(&body_, "<path d=\"M%.1f %.1fv8\" stroke=\"#444\"/>\n", x, y_ - 6);
      Write(x, y_ + 14,
            is_last ? R"(font-family="monospace" text-anchor="end")" : R"(font-family="monospace")",
            KeyLabel(key, spelling_, kLabelCharacters));
      free_from = x + kLabelWidth;
    }
    Write(kPlotLeft, y_ + 34, R"(fill="#555")",
          axis_.ends().empty() ? "Nothing has been flushed to a table yet."
                               : "Keys in order, spaced by how much data lies between them");
    y_ += 56;
  }

  void DrawLegend() {
    Write(20, y_ + 12, "", "False positives");
    double x = kPlotLeft;
    for (const FilterBand& band : kFilterBands) {
      Box(x, 22, 16, band.fill, band.name);
      Write(x + 28, y_ + 12, "", band.name);
      x += 125;
    }
    y_ += 36;
  }

  const internal::Version& version_;
  const Spelling spelling_;
  const KeyAxis axis_;
  std::string body_;
  double y_ = kPlotTop;
};

}  // namespace

std::string DrawTree(const internal::Version& version, const std::string& title,
                     Spelling spelling) {
  return TreePicture(version, spelling).Draw(title);
}

}  // namespace siftdb::tools
