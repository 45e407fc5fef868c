// Each section is a mistake that must not compile. CMakeLists.txt has the messages.
#include <theca/hierarchy/mirror.hpp>

template <class T>
void mirror_one() {
  auto mirror = theca::make_mirror<T>();
}

struct Rows {
  std::vector<std::vector<int>> rows;
  theca::Vector<int> row;
  THECA_MEMBERS(rows, row);
};

#ifdef REFUSE_BARE_POINTER
struct BarePointer {
  double* values;
  THECA_MEMBERS(values);
};
void refused() { mirror_one<BarePointer>(); }
#endif

#ifdef REFUSE_HIDDEN_POINTER
struct Undescribed {
  int size;
  struct {
    double* values[2];
  } inner;
};
void refused() { mirror_one<std::vector<Undescribed>>(); }
#endif

#ifdef REFUSE_VECTOR_BOOL
void refused() { mirror_one<std::vector<bool>>(); }
#endif

#ifdef REFUSE_ABSTRACT
struct Abstract {
  virtual ~Abstract() = default;
  virtual void act() = 0;
};
void refused() { mirror_one<std::unique_ptr<Abstract>>(); }
#endif

#ifdef REFUSE_INHERITED
struct Heir : Rows {};
void refused() { mirror_one<Heir>(); }
#endif

#ifdef REFUSE_REAL_LENGTH
struct RealLength {
  int* values;
  THECA_MEMBERS(theca::array(values, 2.5));
};
#endif

#ifdef REFUSE_VIRTUAL_BASE
struct VirtualHeir : virtual Rows {
  THECA_MEMBERS(theca::base<Rows>(this));
};
#endif

#ifdef REFUSE_VIRTUAL_INTERFACE
struct Interface {
  virtual ~Interface() = default;
};
struct Implementation : virtual Interface {};
THECA_DERIVED(Interface, Implementation);
#endif

#ifdef REFUSE_DELETER
struct Freed {
  std::unique_ptr<int[], void (*)(void*)> values;
  THECA_MEMBERS(theca::array(values, 1));
};
void refused(Freed& freed) { static_cast<void>(theca::mirror(freed)); }
#endif

#ifdef REFUSE_NO_LENGTH
void refused() { mirror_one<std::unique_ptr<int[]>>(); }
#endif

#ifdef REFUSE_TEMPORARY
void refused() { static_cast<void>(theca::mirror(Rows{})); }
#endif

#ifdef REFUSE_DANGLING_VIEW
void refused(std::vector<int>& values) { theca::mirror(values).modify_device().array(values); }
#endif

#ifdef REFUSE_MISSING_MEMBER
class HiddenInPadding {
  double first;
  int second;
  int third;
  THECA_MEMBERS(first, second);
};
void refused() { mirror_one<HiddenInPadding>(); }
#endif

#ifdef REFUSE_MISSING_BASE
struct ForgetsItsBase : Rows {
  int more;
  THECA_MEMBERS(more);
};
void refused() { mirror_one<ForgetsItsBase>(); }
#endif

#if defined(REFUSE_HIDDEN_FUNCTION) || defined(REFUSE_DEFAULT_ARGUMENT) || \
    defined(REFUSE_INEXACT_OVERLOAD)
struct Law {
  virtual ~Law() = default;
  virtual double at(double x, double scale = 1) const { return x * scale; }
  virtual double near(int) const { return 1; }
  virtual double near(double) const { return 2; }
};
struct Hider : Law {
  double at(float) const { return 3; }
};
THECA_DERIVED(Law, Law, Hider);
#endif

#if defined(REFUSE_HIDDEN_FUNCTION)
double refused(const Law& law) { return THECA_CALL(law, at, 1.0F, 1); }
#elif defined(REFUSE_DEFAULT_ARGUMENT)
double refused(const Law& law) { return THECA_CALL(law, at, 1.0); }
#elif defined(REFUSE_INEXACT_OVERLOAD)
double refused(const Law& law) { return THECA_CALL(law, near, 1.0F); }
#endif

#ifdef REFUSE_SKIPPED_OVERRIDE
struct Top {
  virtual int value() const { return 1; }
};
struct Middle : Top {
  int value() const override { return 2; }
};
struct Bottom : Middle {
  using Top::value;
};
THECA_DERIVED(Top, Middle, Bottom);
int refused(const Top& top) { return THECA_CALL(top, value); }
#endif

#ifdef REFUSE_DEBUG_VECTOR
void refused() { mirror_one<Rows>(); }
#endif

void in_kernel(const theca::Handle<const Rows>& device, int* out) {
  Kokkos::parallel_for(
      1, KOKKOS_LAMBDA(int) {
#if defined(REFUSE_VECTOR_CALL)
        *out = device->rows[0][0];
#elif defined(REFUSE_VECTOR_COPY)
    for (auto row : theca::span(device->rows)) *out += theca::span(row)[0];
#elif defined(REFUSE_THECA_VECTOR_COPY)
    auto row = device->row;
    *out = row[0];
#else
    *out = device->row[0];
#endif
      });
}
