// An option that is stored with its column family. It reads and assigns like a plain `T`, and also
// remembers whether the caller gave it, so that one which was left out can stay as it is stored.
//
//   siftdb::FamilyOptions options;              // changes nothing in an existing family
//   options.time_to_live = siftdb::kForever;    // replaces the stored time to live
//   size_t bytes = options.write_buffer_size;   // the default, which a new family would get

#ifndef SIFTDB_SETTING_H_
#define SIFTDB_SETTING_H_

#include <concepts>
#include <type_traits>
#include <utility>

namespace siftdb {

// Marks the value that a setting has until it is given.
template <typename T>
struct Default {
  T value;
};

// NOLINTBEGIN(google-explicit-constructor): it must stand in for a `T`.

// For numbers and enumerations.
template <typename T>
class Setting {
 public:
  constexpr Setting(T value = {}) : value_(value) {}
  template <std::convertible_to<T> Other>
  constexpr Setting(Setting<Other> other) : value_(static_cast<T>(other.get())) {}
  constexpr Setting(Default<T> initial) : value_(initial.value), given_(false) {}

  constexpr const T& get() const { return value_; }
  constexpr bool given() const { return given_; }

  constexpr operator const T&() const { return value_; }
  // The library takes a setting that no longer has its default for given, however it changed.
  constexpr operator T&() { return value_; }
  template <std::integral Number>
  requires std::is_enum_v<T>
  constexpr explicit operator Number() const { return static_cast<Number>(value_); }

  constexpr Setting& operator+=(auto other) { return *this = static_cast<T>(value_ + other); }
  constexpr Setting& operator-=(auto other) { return *this = static_cast<T>(value_ - other); }
  constexpr Setting& operator*=(auto other) { return *this = static_cast<T>(value_ * other); }
  constexpr Setting& operator/=(auto other) { return *this = static_cast<T>(value_ / other); }
  constexpr Setting& operator<<=(int bits) { return *this = value_ << bits; }
  constexpr Setting& operator>>=(int bits) { return *this = value_ >> bits; }

 private:
  T value_;
  bool given_ = true;
};

// For durations and optionals, whose members it keeps.
template <typename T>
requires std::is_class_v<T>
class Setting<T> : public T {
 public:
  constexpr Setting() : T() {}
  template <std::convertible_to<T> Value>
  constexpr Setting(const Value& value) : T(value) {}
  constexpr Setting(Default<T> initial) : T(std::move(initial.value)), given_(false) {}

  constexpr const T& get() const { return *this; }
  constexpr bool given() const { return given_; }

  constexpr void reset() { *this = Setting(); }

  // Or `std::optional` would take a setting for a value to compare its own with.
  friend constexpr bool operator==(const Setting& a, const Setting& b) {
    return a.get() == b.get();
  }
  friend constexpr bool operator==(const Setting& a, const T& b) { return a.get() == b; }
  friend constexpr bool operator==(const Setting& a, const auto& b) { return a.get() == b; }

 private:
  bool given_ = true;
};

// NOLINTEND(google-explicit-constructor)

}  // namespace siftdb

#endif  // SIFTDB_SETTING_H_
