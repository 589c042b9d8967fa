#include "oracle/Harness.h"

#include "oracle/DriverText.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace loopwright::oracle {
namespace {
using Kind = Shape::Kind;
using llvm::formatv;

constexpr std::size_t MaxParts = 400;

constexpr const char *CxxPreamble = R"code(
#include <exception>
#include <new>
template <class lw_t> struct lw_same { typedef lw_t lw_type; };
struct lw_place {
  void *lw_at;
  explicit lw_place(const volatile void *lw_p) : lw_at((void *)lw_p) {}
};
inline void *operator new(__SIZE_TYPE__, lw_place lw_p) { return lw_p.lw_at; }
#if __cplusplus >= 201103L
#define LW_MOVE(lw_x) static_cast<__typeof__(lw_x) &&>(lw_x)
#else
#define LW_MOVE(lw_x) (lw_x)
#endif
#ifdef __EXCEPTIONS
#include <cxxabi.h>
#include <typeinfo>
static void lw_run(void (*lw_call)(void)) {
  try { lw_call(); } catch (...) {
    lw_end();
    lw_text("exception", abi::__cxa_current_exception_type()->name());
    try { throw; }
    catch (const std::exception &lw_e) { lw_text("what()", lw_e.what()); }
    catch (const char *lw_e) { lw_text("thrown", lw_e); }
    catch (int lw_e) { lw_size("thrown", lw_e); }
    catch (unsigned lw_e) { lw_size("thrown", lw_e); }
    catch (long lw_e) { lw_size("thrown", lw_e); }
    catch (unsigned long lw_e) { lw_size("thrown", lw_e); }
    catch (...) {}
  }
}
#else
#define lw_run(lw_call) lw_call()
#endif
#define LW_EXPORT extern "C"
)code";
constexpr const char *CPreamble = R"code(
#define lw_run(lw_call) lw_call()
#define LW_MOVE(lw_x) (lw_x)
#define LW_EXPORT
)code";

const Shape *findUnknown(const Shape &Type, std::size_t &Parts) {
  ++Parts;
  if (Type.Is == Kind::Unknown)
    return &Type;
  if (Type.Is != Kind::Callback)
    for (const Shape &Part : Type.Parts)
      if (const Shape *Found = findUnknown(Part, Parts))
        return Found;
  return nullptr;
}

} // namespace

std::string obstacleTo(const Callable &Call) {
  if (!Call.Obstacle.empty())
    return Call.Obstacle;
  std::size_t Parts = 0;
  for (const Shape &Each : llvm::concat<const Shape>(Call.Parameters, Call.Globals))
    if (const Shape *Unknown = findUnknown(Each, Parts))
      return "no value of type '" + Unknown->Type + "' can be made for '" + Each.Name + "'";
  if (Parts > MaxParts)
    return "its arguments have more than " + std::to_string(MaxParts) + " members";
  if (const Shape *Unknown = findUnknown(Call.Result, Parts);
      Unknown != nullptr && Call.Result.Is != Kind::Pointer)
    return "a result of type '" + Unknown->Type + "' cannot be compared";
  return {};
}

std::string driverName(std::size_t Number) { return formatv("<driver {0}>", Number); }

std::string writeHarness(std::vector<Target> &Targets, const HarnessOptions &Options) {
  std::string Text = "\n#line 1 \"<drivers>\"\n";
  Text += Options.IsCxx ? CxxPreamble : CPreamble;
  std::set<std::string> Defined;
  std::string Table;
  for (std::size_t Number = 0; Number < Targets.size(); ++Number) {
    Text += writeDriver(Targets[Number], Number, Options, Defined);
    Table += formatv("lw_drive_{0}, ", Number);
  }
  return Text + "LW_EXPORT void (*const lw_drivers[])(void) = {" + Table + "0};\n";
}

} // namespace loopwright::oracle
