// What `COMMAND INFO` and `COMMAND DOCS` say of a command, in the layout that the server reads.
// Each list ends with an element of zeros.

#ifndef SIFTDB_BINDINGS_VALKEY_SERVER_COMMAND_INFO_H_
#define SIFTDB_BINDINGS_VALKEY_SERVER_COMMAND_INFO_H_

#include <cstddef>
#include <cstdint>

namespace siftdb::valkey {

// How a command uses its key, which is what an ACL's `%R~` and `%W~` patterns judge.
enum KeyUse : uint64_t {
  kKeyIsRead = 1 << 0,
  kKeyIsChanged = 1 << 1,
  kReturnsData = 1 << 4,
  kUpdatesData = 1 << 5,
  kInsertsData = 1 << 6,
  kDeletesData = 1 << 7,
};

inline constexpr int kKeyAtPosition = 2;

struct KeySpecification {
  const char* notes = nullptr;
  uint64_t uses = 0;
  int search = 0;
  struct alignas(void*) {
    int position = 0;
    char room_for_other_searches[sizeof(void*)] = {};
  } start = {};
  int further_keys[4] = {};  // zeros mean that there is just the one
};

enum class ArgumentType : int {
  kString = 0,
  kInteger = 1,
  kKey = 3,
  kPattern = 4,
  kUnixTime = 5,
  kToken = 6,
  kOneOf = 7,
  kBlock = 8,
};

enum ArgumentFlag : int { kOptional = 1, kRepeats = 2 };

struct ArgumentInfo {
  const char* name = nullptr;
  ArgumentType type = ArgumentType::kString;
  int key_specification = -1;
  const char* token = nullptr;
  const char* summary = nullptr;
  const char* since = nullptr;
  int flags = 0;
  const char* deprecated_since = nullptr;
  const ArgumentInfo* parts = nullptr;
  const char* display_text = nullptr;
};

// Lets the server step through the lists whatever sizes its own elements have.
struct InfoLayout {
  int version = 1;
  size_t history_entry_bytes = 2 * sizeof(const char*);
  size_t key_specification_bytes = sizeof(KeySpecification);
  size_t argument_bytes = sizeof(ArgumentInfo);
};

struct CommandInfo {
  const InfoLayout* layout = nullptr;
  const char* summary = nullptr;
  const char* complexity = nullptr;
  const char* since = nullptr;
  const void* history = nullptr;
  const char* tips = nullptr;
  int arity = 0;  // with the command's name; -N is at least N
  const KeySpecification* keys = nullptr;
  const ArgumentInfo* arguments = nullptr;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_SERVER_COMMAND_INFO_H_
