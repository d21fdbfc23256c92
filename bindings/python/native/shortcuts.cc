// The calls that programs make once for each key, as base classes of the package's mappings.
//
// These are written against CPython itself, for two reasons. A missing key costs so little that
// nanobind's dispatch would show. And a class that derives from one of nanobind's can have no
// second base, so it could not be a `MutableMapping`.

#include <exception>
#include <new>

#include "bindings/python/native/module.h"
#include "bindings/python/native/space.h"

namespace siftdb::python {
namespace {

struct Shortcuts {
  PyObject header;
  PyObject* owner;  // of `space`
  const Space* space;
};

const Space& SpaceOf(PyObject* self) { return *reinterpret_cast<Shortcuts*>(self)->space; }

// Returns `failure`, with Python's error set, in place of throwing.
template <typename Result, typename Call>
Result Catching(Result failure, Call call) {
  try {
    return call();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const nb::builtin_exception& error) {
    PyErr_SetString(PyExc_TypeError, error.what());  // `Bytes` throws no other
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return failure;
}

constexpr PyObject* kRaised = nullptr;

// The first argument is the space. The rest are for the `__init__` of a subclass.
PyObject* New(PyTypeObject* type, PyObject* arguments, PyObject* /*keywords*/) {
  PyObject* owner = PyTuple_GET_SIZE(arguments) > 0 ? PyTuple_GET_ITEM(arguments, 0) : Py_None;
  if (!nb::isinstance<Space>(owner)) {
    return PyErr_Format(PyExc_TypeError, "a %s comes from siftdb.open()", type->tp_name);
  }
  PyObject* self = type->tp_alloc(type, 0);
  if (self == nullptr) return kRaised;
  reinterpret_cast<Shortcuts*>(self)->owner = Py_NewRef(owner);
  reinterpret_cast<Shortcuts*>(self)->space = nb::inst_ptr<Space>(owner);
  return self;
}

void Deallocate(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  Py_DECREF(reinterpret_cast<Shortcuts*>(self)->owner);
  type->tp_free(self);
  Py_DECREF(type);
}

// Leaves a call with keywords, or with too few or too many arguments, to a method in Python.
PyObject* Delegate(PyObject* self, const char* method, PyObject* const* arguments, Py_ssize_t count,
                   PyObject* keywords) {
  PyObject* bound = PyObject_GetAttrString(self, method);
  if (bound == nullptr) return kRaised;
  PyObject* result = PyObject_Vectorcall(bound, arguments, count, keywords);
  Py_DECREF(bound);
  return result;
}

int Contains(PyObject* self, PyObject* key) {
  return Catching(-1, [&] { return SpaceOf(self).Contains(key) ? 1 : 0; });
}

PyObject* GetItem(PyObject* self, PyObject* key) {
  return Catching(kRaised, [&] {
    nb::object value = SpaceOf(self).Get(key);
    if (!value.is_valid()) PyErr_SetObject(PyExc_KeyError, key);
    return value.release().ptr();
  });
}

PyObject* Get(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  if (keywords != nullptr || count < 1 || count > 2) {
    return Delegate(self, "_get", arguments, count, keywords);
  }
  return Catching(kRaised, [&] {
    nb::object value = SpaceOf(self).Get(arguments[0]);
    return value.is_valid() ? value.release().ptr()
                            : Py_NewRef(count == 2 ? arguments[1] : Py_None);
  });
}

// `value` is null for `del`.
int SetItem(PyObject* self, PyObject* key, PyObject* value) {
  if (value == nullptr) {
    PyObject* result = Delegate(self, "_delete_present", &key, 1, nullptr);
    Py_XDECREF(result);
    return result == kRaised ? -1 : 0;
  }
  return Catching(-1, [&] {
    SpaceOf(self).Put(key, value, {});
    return 0;
  });
}

PyObject* PutIfAbsent(PyObject* self, PyObject* const* arguments, Py_ssize_t count,
                      PyObject* keywords) {
  if (keywords != nullptr || count < 1 || count > 2) {
    return Delegate(self, "_put_if_absent", arguments, count, keywords);
  }
  return Catching(kRaised, [&] {
    static const nb::handle empty = nb::bytes("").release();
    const nb::handle value = count == 2 ? arguments[1] : empty;
    return Py_NewRef(SpaceOf(self).PutIfAbsent(arguments[0], value, {}) ? Py_True : Py_False);
  });
}

PyMethodDef FastMethod(const char* name, decltype(Get)* function, const char* doc) {
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function)),
          METH_FASTCALL | METH_KEYWORDS, doc};
}

PyMethodDef read_methods[] = {FastMethod("get", Get,
                                         "get($self, key, default=None)\n--\n\n"
                                         "The value of `key`, or `default` if it has none."),
                              {}};

PyMethodDef write_methods[] = {
    FastMethod("put_if_absent", PutIfAbsent,
               "put_if_absent($self, key, value=b'', **options)\n--\n\n"
               "Writes only if `key` has no value, and returns whether it wrote.\n\n"
               "Of threads that race for a key, exactly one wins."),
    {}};

PyType_Slot read_slots[] = {{Py_tp_new, reinterpret_cast<void*>(New)},
                            {Py_tp_dealloc, reinterpret_cast<void*>(Deallocate)},
                            {Py_sq_contains, reinterpret_cast<void*>(Contains)},
                            {Py_mp_subscript, reinterpret_cast<void*>(GetItem)},
                            {Py_tp_methods, read_methods},
                            {}};

PyType_Slot write_slots[] = {
    {Py_mp_ass_subscript, reinterpret_cast<void*>(SetItem)}, {Py_tp_methods, write_methods}, {}};

nb::object MakeClass(const char* name, PyType_Slot* slots, nb::handle base) {
  PyType_Spec spec = {name, sizeof(Shortcuts), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  nb::object type = nb::steal(PyType_FromSpecWithBases(&spec, base.ptr()));
  if (!type.is_valid()) throw nb::python_error();
  return type;
}

}  // namespace

void BindShortcuts(nb::module_& module) {
  const nb::object reads = MakeClass("siftdb._core.ReadShortcuts", read_slots, {});
  module.attr("ReadShortcuts") = reads;
  module.attr("WriteShortcuts") = MakeClass("siftdb._core.WriteShortcuts", write_slots, reads);
}

}  // namespace siftdb::python
