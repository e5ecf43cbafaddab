// What the kernels of a PyTorch extension use of ATen and c10, so that they compile with no PyTorch.
// The names and the accessors' layout are PyTorch's.
namespace c10 {
#define REDUCTION_LAB_NARROW(Name, Raw, from_float) struct alignas(2) Name { \
  Raw raw; \
  Name() = default; \
  Name(float value) : raw(from_float(value)) {} \
  Name(const Raw& value) : raw(value) {} \
  operator float() const { return float(raw); } \
  operator Raw() const { return raw; } \
  Name operator-() const { return -float(raw); } }; \
  REDUCTION_LAB_SIGN(Name, +) REDUCTION_LAB_SIGN(Name, -) REDUCTION_LAB_SIGN(Name, *) REDUCTION_LAB_SIGN(Name, /)
// As in PyTorch, two narrow floats are combined in float32 and rounded, and a wider operand wins.
#define REDUCTION_LAB_SIGN(Name, sign) \
  inline Name operator sign(Name a, Name b) { return float(a) sign float(b); } \
  inline Name& operator sign##=(Name& a, const Name& b) { return a = a sign b; } \
  REDUCTION_LAB_MIXED(Name, sign, float, float) REDUCTION_LAB_MIXED(Name, sign, double, double) \
  REDUCTION_LAB_MIXED(Name, sign, int, Name) REDUCTION_LAB_MIXED(Name, sign, int64_t, Name) \
  inline float& operator sign##=(float& a, const Name& b) { return a sign##= float(b); }
#define REDUCTION_LAB_MIXED(Name, sign, Other, Result) \
  inline Result operator sign(Name a, Other b) { return Result(float(a)) sign Result(b); } \
  inline Result operator sign(Other a, Name b) { return Result(a) sign Result(float(b)); }
#ifdef __CUDA_FP16_H__
REDUCTION_LAB_NARROW(Half, __half, __float2half)
#else
struct Half;
#endif
#ifdef __CUDA_BF16_H__
REDUCTION_LAB_NARROW(BFloat16, __nv_bfloat16, __float2bfloat16)
#else
struct BFloat16;
#endif
}

namespace at {
using c10::BFloat16;
using c10::Half;
template <class T> struct DefaultPtrTraits { typedef T* PtrType; };
template <class T> struct RestrictPtrTraits { typedef T* __restrict__ PtrType; };

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct TensorAccessor {
  typename Traits<T>::PtrType cells;
  const Index *sides, *steps;
  Index size(Index axis) const { return sides[axis]; }
  Index stride(Index axis) const { return steps[axis]; }
  T* data() const { return cells; }
  decltype(auto) operator[](Index i) const {
    if constexpr (N == 1) return cells[steps[0] * i];
    else return TensorAccessor<T, N - 1, Traits, Index>{cells + steps[0] * i, sides + 1, steps + 1};
  }
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct GenericPackedTensorAccessor {
  typename Traits<T>::PtrType cells;
  Index sides[N], steps[N];
  Index size(Index axis) const { return sides[axis]; }
  Index stride(Index axis) const { return steps[axis]; }
  T* data() const { return cells; }
  decltype(auto) operator[](Index i) const { return TensorAccessor<T, N, Traits, Index>{cells, sides, steps}[i]; }
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;

template <class T> struct OpMathType { typedef T type; };
template <> struct OpMathType<Half> { typedef float type; };
template <> struct OpMathType<BFloat16> { typedef float type; };
template <class T> using opmath_type = typename OpMathType<T>::type;
template <class T, bool OnDevice, class = void> struct AccumulateType : OpMathType<T> {};
template <class T, bool OnDevice> struct AccumulateType<T, OnDevice, decltype(void(T() % 1))> { typedef int64_t type; };
template <class T, bool OnDevice> using acc_type = typename AccumulateType<T, OnDevice>::type;
}
namespace torch { using namespace at; }

#define C10_WARP_SIZE 32
#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define CUDA_KERNEL_ASSERT(holds) assert(holds)

namespace reduction_lab {
template <class T> struct for_atomics { typedef T is; };
template <> struct for_atomics<int64_t> { typedef unsigned long long is; };
template <> struct for_atomics<c10::Half> { typedef __half is; };
template <> struct for_atomics<c10::BFloat16> { typedef __nv_bfloat16 is; };
template <class T> struct exactly { typedef T is; };

template <> struct element<c10::Half> : element<__half> {};
template <> struct element<c10::BFloat16> : element<__nv_bfloat16> {};
// An accessor is described as its pointer is. Bits 48-55 have its dimensions, and 56-62 its index's size.
template <class T, size_t N, template <class> class Traits, class Index>
struct type<at::GenericPackedTensorAccessor<T, N, Traits, Index>> {
  static constexpr long long code = type<T*>::code | (long long)N << 48 | (long long)sizeof(Index) << 56;
};
}

template <class T> T gpuAtomicAdd(T* cell, typename reduction_lab::exactly<T>::is value) {
  typedef typename reduction_lab::for_atomics<T>::is Raw;
  return atomicAdd(reinterpret_cast<Raw*>(cell), reinterpret_cast<Raw&>(value));
}
template <class T> void gpuAtomicAddNoReturn(T* cell, typename reduction_lab::exactly<T>::is value) {
  gpuAtomicAdd(cell, value);
}
#ifdef __CUDA_FP16_H__
inline c10::Half atomicAdd(c10::Half* cell, c10::Half value) { return gpuAtomicAdd(cell, value); }
#endif
#ifdef __CUDA_BF16_H__
inline c10::BFloat16 atomicAdd(c10::BFloat16* cell, c10::BFloat16 value) { return gpuAtomicAdd(cell, value); }
#endif
