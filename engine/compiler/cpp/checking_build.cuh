// What the markers of a checking build expand to. See checking_build.py.
namespace reduction_lab {

typedef unsigned long long Bits;

// A struct is marked byte by byte, unless a constructor has already set it.
template <class T> __device__ __forceinline__ void unset(T &x, Bits bits) {
  if constexpr (__is_trivially_constructible(T) && !__is_empty(T) && sizeof(T) <= 1024) {
    unsigned char *bytes = (unsigned char *)&x;
#pragma unroll
    for (Bits i = 0; i < sizeof(T); i++) bytes[i] = bits >> i % 8 * 8;
  }
}
__device__ __forceinline__ void unset(float &x, Bits bits) { x = __uint_as_float((unsigned)bits); }
__device__ __forceinline__ void unset(double &x, Bits bits) { x = __longlong_as_double(bits); }
__device__ __forceinline__ void unset(bool &x, Bits bits) { x = bits & 1; }

#define REDUCTION_LAB_WHOLE(T)                                                                     \
  __device__ __forceinline__ void unset(signed T &x, Bits bits) { x = bits; }                      \
  __device__ __forceinline__ void unset(unsigned T &x, Bits bits) { x = bits; }
REDUCTION_LAB_WHOLE(char)
REDUCTION_LAB_WHOLE(short)
REDUCTION_LAB_WHOLE(int)
REDUCTION_LAB_WHOLE(long)
REDUCTION_LAB_WHOLE(long long)

// A large array stays in local memory, where the model sees an unwritten cell by itself.
template <class T, Bits N> __device__ __forceinline__ void unset(T (&cells)[N], Bits bits) {
  if constexpr (sizeof(cells) <= 1024) {
#pragma unroll
    for (Bits i = 0; i < N; i++) unset(cells[i], bits);
  }
}

// The length of an array, or 0 for a pointer or a class. The type of the index only delays the choice.
template <class Row, class Index> struct Length { static constexpr Bits value = 0; };
template <class T, Bits N, class Index> struct Length<T (&)[N], Index> { static constexpr Bits value = N; };

}  // namespace reduction_lab

#define REDUCTION_LAB_UNSET(variable, marker)                                                      \
  reduction_lab::unset(variable, [] {                                                              \
    reduction_lab::Bits bits;                                                                      \
    asm(marker : "=l"(bits));                                                                      \
    return bits;                                                                                   \
  }())

#define REDUCTION_LAB_INDEX(row, marker)                                                           \
  ([&](auto rl_index) {                                                                               \
    constexpr reduction_lab::Bits rl_length = reduction_lab::Length<decltype(row), decltype(rl_index)>::value; \
    if constexpr (rl_length != 0) asm volatile(marker : : "l"((long long)rl_index), "l"(rl_length));        \
    return rl_index;                                                                                  \
  })
