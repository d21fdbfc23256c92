#include "bindings/python/native/merge.h"

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "bindings/python/native/bytes.h"
#include "bindings/python/native/module.h"

namespace siftdb::python {
namespace {

class FunctionOperator final : public MergeOperator {
 public:
  // The function is never released. The engine drops its operators in any thread and under its own
  // locks, where no `__del__` may run.
  FunctionOperator(std::string name, nb::handle function)
      : name_(std::move(name)), function_(function.inc_ref()) {}

  std::string_view name() const override { return name_; }

  absl::Status Apply(std::string_view key, std::string_view operand, bool exists,
                     std::string& value) const override {
    if (IsExiting()) return absl::UnknownError("a merge function cannot run while Python exits");
    absl::Status outcome;
    WithGil([&] {
      is_merging = true;
      const absl::Cleanup done = [] { is_merging = false; };
      try {
        const nb::object before = exists ? nb::object(ToBytes(value)) : nb::none();
        const nb::object after =
            CallPython(function_, nb::make_tuple(ToBytes(key), before, ToBytes(operand)));
        if (!after.is_valid()) throw nb::python_error();
        value = *Bytes(after, "merged value");
      } catch (const nb::python_error& error) {
        // Ctrl-C has come in the function, and is still owed to the program.
        if (error.matches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
        outcome = Failure(error.what());
      } catch (const std::exception& error) {
        outcome = Failure(error.what());
      }
    });
    return outcome;
  }

 private:
  absl::Status Failure(const char* cause) const {
    return absl::UnknownError("the merge function \"" + name_ + "\" failed: " + cause);
  }

  std::string name_;
  nb::handle function_;
};

SharedMergeOperator Append(nb::handle separator) {
  return {AppendOperator(*Bytes(separator, "separator"))};
}

SharedMergeOperator FromFunction(std::string name, const nb::callable& function) {
  return {std::make_shared<FunctionOperator>(std::move(name), function)};
}

}  // namespace

void BindMerge(nb::module_& module) {
  nb::class_<SharedMergeOperator>(module, "MergeOperator", "What gives `merge` its meaning.")
      .def_static(
          "counter", [] { return SharedMergeOperator{CounterOperator()}; },
          "Adds signed 64-bit numbers written in decimal. An absent key counts as 0.")
      .def_static("append", Append, nb::arg("separator") = nb::bytes(""),
                  "Appends the operand, after `separator` if the key has a value.")
      .def_static("from_function", FromFunction, nb::arg("name"), nb::arg("function"),
                  "Calls `function(key, value, operand)` for the new value; `value` is None if\n"
                  "the key had none. It runs in any thread, must depend on its arguments alone,\n"
                  "and may use no database. The family stores `name`, and must be given the\n"
                  "operator again after each `open`.")
      .def_prop_ro("name",
                   [](const SharedMergeOperator& merge) { return ToText(merge.shared->name()); });
}

}  // namespace siftdb::python
