#include "bench/features/report.h"

#include <cmath>

#include "absl/strings/str_format.h"

namespace siftdb::bench {
namespace {

std::string Rounded(double number) {
  return number >= 1000 ? absl::StrFormat("%.0f", number) : absl::StrFormat("%.3g", number);
}

std::string Describe(Target target) {
  const bool has_least = std::isfinite(target.least);
  const bool has_most = std::isfinite(target.most);
  if (has_least && has_most) return Rounded(target.least) + " to " + Rounded(target.most);
  if (has_least) return "≥ " + Rounded(target.least);
  return has_most ? "≤ " + Rounded(target.most) : "";
}

}  // namespace

Report::Report(std::ostream& out) : out_(out) {
  out_ << "| Figure | From | Result | Target |\n|---|--:|--:|--:|\n";
}

void Report::Add(const std::string& title, double result, Target target) {
  Print(title, "", result, target);
}

void Report::AddRatio(const std::string& title, double dividend, double divisor, Target target) {
  Print(title, Rounded(dividend) + " / " + Rounded(divisor), dividend / divisor, target);
}

void Report::AddRatio(const std::string& title, Nanoseconds dividend, Nanoseconds divisor,
                      Target target) {
  const std::string terms = Rounded(dividend.count()) + " / " + Rounded(divisor.count()) + " ns";
  Print(title, terms, dividend / divisor, target);
}

void Report::Print(const std::string& title, const std::string& terms, double result,
                   Target target) {
  const char* const emphasis = target.least <= result && result <= target.most ? "" : "**";
  out_ << absl::StreamFormat("| %s | %s | %s%s%s | %s |\n", title, terms, emphasis, Rounded(result),
                             emphasis, Describe(target))
       << std::flush;
}

}  // namespace siftdb::bench
