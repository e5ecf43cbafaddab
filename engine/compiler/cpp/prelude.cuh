// What kernels use of the C and C++ host headers, which NVRTC does not have.
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef int64_t ssize_t;
typedef int64_t intptr_t;
typedef uint64_t uintptr_t;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#ifndef INFINITY
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#endif
#ifndef FLT_MAX
#define FLT_MAX 3.402823466e+38f
#define FLT_MIN 1.175494351e-38f
#define FLT_EPSILON 1.192092896e-07f
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
#endif
#ifndef INT_MAX
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295u
#define LLONG_MAX 9223372036854775807ll
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ull
#define LONG_MAX ((long)(~0ul >> 1))
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX (~0ul)
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define UCHAR_MAX 255
#define CHAR_BIT 8
#endif
#ifndef INT32_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MAX SHRT_MAX
#define INT16_MIN SHRT_MIN
#define UINT16_MAX USHRT_MAX
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX LLONG_MAX
#define INT64_MIN LLONG_MIN
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX (~(size_t)0)
#endif
#ifndef HUGE_VAL
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#endif
#define MAXFLOAT FLT_MAX
#define M_PI 3.14159265358979323846
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_LOG2E 1.4426950408889634074
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define M_2_SQRTPI 1.12837916709551257390

// <cmath> computes in double where an argument is a whole number, or where two arguments differ in type.
namespace reduction_lab {
template <class T> using if_whole = decltype(T() % 1, double());
template <class A, class B> using if_numbers = decltype((char(*)[!__is_class(A) && !__is_class(B) ? 1 : -1])0, double());
}
#define REDUCTION_LAB_MATH(f) template <class T> ::reduction_lab::if_whole<T> f(T x) { return f(double(x)); }
REDUCTION_LAB_MATH(ceil) REDUCTION_LAB_MATH(floor) REDUCTION_LAB_MATH(round) REDUCTION_LAB_MATH(fabs)
REDUCTION_LAB_MATH(sqrt) REDUCTION_LAB_MATH(exp) REDUCTION_LAB_MATH(exp2) REDUCTION_LAB_MATH(log)
REDUCTION_LAB_MATH(log2) REDUCTION_LAB_MATH(log10) REDUCTION_LAB_MATH(sin) REDUCTION_LAB_MATH(cos)
#undef REDUCTION_LAB_MATH
#define REDUCTION_LAB_MATH(f) template <class A, class B> ::reduction_lab::if_numbers<A, B> f(A a, B b) { \
  return f(double(a), double(b)); }
REDUCTION_LAB_MATH(pow) REDUCTION_LAB_MATH(fmax) REDUCTION_LAB_MATH(fmin) REDUCTION_LAB_MATH(fmod)
#undef REDUCTION_LAB_MATH

namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t;
using ::size_t; using ::ptrdiff_t; using ::intptr_t; using ::uintptr_t; using ::printf;
using ::abs; using ::fabs; using ::fmax; using ::fmin; using ::fmaxf; using ::fminf; using ::fma;
using ::sqrt; using ::exp; using ::log; using ::log2; using ::pow; using ::ceil; using ::floor;
using ::expf; using ::logf; using ::sqrtf; using ::fabsf; using ::exp2; using ::tanh; using ::round;
using ::sin; using ::cos; using ::erf; using ::log10; using ::log1p; using ::fmod; using ::trunc;
using ::nearbyint; using ::rint; using ::lrint; using ::llrint; using ::lround; using ::llround; using ::copysign;
using ::tan; using ::asin; using ::acos; using ::atan; using ::atan2; using ::sinh; using ::cosh; using ::asinh;
using ::acosh; using ::atanh; using ::expm1; using ::cbrt; using ::hypot; using ::erfc; using ::lgamma; using ::tgamma;
using ::ldexp; using ::frexp; using ::modf; using ::scalbn; using ::logb; using ::ilogb; using ::fdim; using ::remainder;
using ::nextafter; using ::signbit; using ::powf; using ::floorf; using ::ceilf; using ::roundf; using ::tanhf;
using ::isnan; using ::isinf; using ::isfinite;
template <class T> constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }

template <class T> struct numeric_limits;
#define REDUCTION_LAB_LIMITS(T, least, low, high, infinite, step) template <> struct numeric_limits<T> { \
  static constexpr bool has_infinity = infinite > 0, is_integer = !has_infinity, is_signed = low < 0; \
  static constexpr T min() { return least; } static constexpr T lowest() { return low; } \
  static constexpr T max() { return high; } static constexpr T infinity() { return infinite; } \
  static constexpr T epsilon() { return step; } static T quiet_NaN() { return has_infinity ? NAN : 0; } };
#define REDUCTION_LAB_WHOLE(T, low, high) REDUCTION_LAB_LIMITS(T, low, low, high, 0, 0) \
  REDUCTION_LAB_LIMITS(unsigned T, 0, 0, (unsigned T)-1, 0, 0)
REDUCTION_LAB_LIMITS(float, FLT_MIN, -FLT_MAX, FLT_MAX, __builtin_bit_cast(float, 0x7f800000), FLT_EPSILON)
REDUCTION_LAB_LIMITS(double, DBL_MIN, -DBL_MAX, DBL_MAX, __builtin_bit_cast(double, 0x7ff0000000000000), DBL_EPSILON)
REDUCTION_LAB_WHOLE(short, SHRT_MIN, SHRT_MAX) REDUCTION_LAB_WHOLE(int, INT_MIN, INT_MAX)
REDUCTION_LAB_WHOLE(long, LONG_MIN, LONG_MAX) REDUCTION_LAB_WHOLE(long long, LLONG_MIN, LLONG_MAX)
}

// Describes a type in one number, so that the compiler itself resolves typedefs, macros and templates.
struct __half;
struct __nv_bfloat16;
namespace reduction_lab {
template <class T> constexpr long long number(int kind) { return kind | sizeof(T) << 8; }
template <class T, class = void> struct element { static constexpr long long code = __is_enum(T) ? number<T>('i') : 0; };
template <class T> struct element<T, decltype(void(T::x))> : element<decltype(T::x)> {};
template <class T, size_t N> struct element<T[N]> : element<T> {};
template <> struct element<__half> { static constexpr long long code = number<short>('f'); };
template <> struct element<__nv_bfloat16> { static constexpr long long code = number<short>('B'); };
#define REDUCTION_LAB_KIND(T, kind) template <> struct element<T> { static constexpr long long code = number<T>(kind); };
REDUCTION_LAB_KIND(float, 'f') REDUCTION_LAB_KIND(double, 'f') REDUCTION_LAB_KIND(bool, 'b')
REDUCTION_LAB_KIND(char, 'i') REDUCTION_LAB_KIND(signed char, 'i') REDUCTION_LAB_KIND(unsigned char, 'u')
REDUCTION_LAB_KIND(short, 'i') REDUCTION_LAB_KIND(unsigned short, 'u')
REDUCTION_LAB_KIND(int, 'i') REDUCTION_LAB_KIND(unsigned int, 'u')
REDUCTION_LAB_KIND(long, 'i') REDUCTION_LAB_KIND(unsigned long, 'u')
REDUCTION_LAB_KIND(long long, 'i') REDUCTION_LAB_KIND(unsigned long long, 'u')
#undef REDUCTION_LAB_KIND

// Bits 0-7: NumPy's kind of the element, or B for bfloat16. 8-14: its size. 15: whether it is const.
// 16-23: pointers. From 24: the size pointed to.
template <class T> struct type { static constexpr long long code = element<T>::code | (long long)sizeof(T) << 24; };
template <> struct type<void> { static constexpr long long code = 'v'; };
template <class T> struct type<const T> : type<T> {};
template <class T> struct type<volatile T> : type<T> {};
template <class T> struct type<const volatile T> : type<T> {};
template <class T> constexpr int is_const = 0;
template <class T> constexpr int is_const<const T> = 1;
template <class T> struct type<T*> { static constexpr long long code = (type<T>::code | is_const<T> << 15) + (1 << 16); };
template <class T> struct type<T* __restrict__> : type<T*> {};
template <class T, size_t N> struct type<T (*)[N]> : type<T*> {};

// An array's side number I, or 0 if it has no such side.
template <int I, class T> constexpr long long side = 0;
template <class T, size_t N> constexpr long long side<0, T[N]> = N;
template <int I, class T, size_t N> constexpr long long side<I, T[N]> = side<I - 1, T>;

template <class T> struct pointee { typedef T is; };
template <class T> struct pointee<T*> : pointee<T> {};
template <class T> struct pointee<T* __restrict__> : pointee<T> {};

template <int I, class F> struct parameter;
template <class A, class... B> struct parameter<0, void (*)(A, B...)> { typedef A is; };
template <int I, class A, class... B> struct parameter<I, void (*)(A, B...)> : parameter<I - 1, void (*)(B...)> {};
}
