#include "bench/features/report.h"

#include <cmath>
#include <iostream>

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

void PrintLine(const std::string& title, const std::string& terms, double result, Target target) {
  const char* const emphasis = target.least <= result && result <= target.most ? "" : "**";
  std::cout << absl::StreamFormat("| %s | %s | %s%s%s | %s |\n", title, terms, emphasis,
                                  Rounded(result), emphasis, Describe(target))
            << std::flush;
}

}  // namespace

void PrintTableHead() { std::cout << "| Figure | From | Result | Target |\n|---|--:|--:|--:|\n"; }

void PrintFigure(const std::string& title, double result, Target target) {
  PrintLine(title, "", result, target);
}

void PrintRatio(const std::string& title, double dividend, double divisor, Target target) {
  PrintLine(title, Rounded(dividend) + " / " + Rounded(divisor), dividend / divisor, target);
}

void PrintRatio(const std::string& title, Nanoseconds dividend, Nanoseconds divisor,
                Target target) {
  const std::string terms = Rounded(dividend.count()) + " / " + Rounded(divisor.count()) + " ns";
  PrintLine(title, terms, dividend / divisor, target);
}

}  // namespace siftdb::bench
