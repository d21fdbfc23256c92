"""Every public C++ call has a twin in C or a stated reason, and every C call is tested."""

import pathlib
import re
import unittest

import cpp_names

HERE = pathlib.Path(__file__).resolve().parent


def c_names_in(paths):
    code = re.sub(r"//.*", "", "".join(path.read_text() for path in paths))
    return set(re.findall(r"\b(siftdb_\w+)[(,]", code))


def listed():
    """From twins.txt: for each C++ name, how many overloads it has, and its twins or reason."""
    rows = {}
    for line in (HERE / "twins.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            name, count, answer = re.fullmatch(r"([\w:]+)(?:\*(\d))? +(\S.*)", line).groups()
            rows[name] = int(count or 1), answer
    return rows


class TwinsTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.declared = c_names_in((cpp_names.HEADERS / "c").glob("*.h")) - {"siftdb_error"}

    def test_every_cpp_call_is_listed_with_all_of_its_overloads(self):
        counts = {name: count for name, (count, _) in listed().items()}
        self.assertEqual(counts, dict(cpp_names.public_names()), "update twins.txt")

    def test_every_twin_exists_and_every_reason_is_a_sentence(self):
        for name, (_, answer) in listed().items():
            if answer.startswith("- "):
                self.assertGreater(len(answer.split()), 3, name)
            else:
                self.assertEqual(set(answer.split()) - self.declared, set(), name)

    def test_every_c_call_is_called_by_a_test(self):
        tests = [path for path in HERE.glob("*.c") if path.name != "released.c"]
        self.assertEqual(self.declared - c_names_in(tests), set())

    def test_the_listing_finds_what_is_public_and_nothing_else(self):
        header = """
            namespace siftdb {
            namespace internal { class Hidden { public: void Secret(); }; }
            struct NewOptions { std::function<void(int)> on_call = {}; int size = Default<int>{1}; };
            class SIFTDB_EXPORT Thing final : public Base {
              void Unlabelled();
             public:
              class Part { public: void Inner(); };
              Thing(Thing&&) noexcept;
              explicit Thing(int size) : size_(size) {}
              absl::StatusOr<std::vector<int>> Call(const Options& options = {});
              template <typename T> bool Call(T value) const { return Helper(value); }
             private:
              void Helper();
            };
            SIFTDB_EXPORT std::string Free(int number);
            }"""
        expected = "NewOptions::on_call NewOptions::size Thing::Part::Inner Thing::Thing"
        self.assertEqual(
            list(cpp_names.names_in(header)), [*expected.split(), *["Thing::Call"] * 2, "Free"]
        )
