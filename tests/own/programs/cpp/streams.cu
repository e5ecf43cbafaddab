// Work in streams: `streams NAME` runs one part with its wait, and `streams NAME bad` runs it without.
// Tests find the line of each fault by the comment at its end.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

constexpr int N = 64, BYTES = N * sizeof(int);
constexpr auto H2D = cudaMemcpyHostToDevice, D2H = cudaMemcpyDeviceToHost, D2D = cudaMemcpyDeviceToDevice;
int pageable[N], *values, *other, *pinned, *total;
cudaStream_t a, b, loose;
cudaEvent_t before, after;
__constant__ int weights[2];

__global__ void sum(const int *in, int *out) { atomicAdd(out, in[threadIdx.x]); }
__global__ void twice(int *cells) { cells[threadIdx.x] *= 2; }
__global__ void weigh(int *cells, int which) { cells[threadIdx.x] *= weights[which]; }
__global__ void largest(const int *in, int *out)
{
  for (int old = *out, own = in[threadIdx.x]; own > old;) old = atomicCAS(out, old, own);
}

__global__ void publish(int *cell) { *cell = 1, __threadfence_system(); }
__global__ void locked(int *lock, int *cell)
{
  while (atomicCAS(lock, 0, 1)) {}
  __threadfence(), ++*cell, __threadfence();
  atomicExch(lock, 0);
}

int main(int count, char **words)
{
  auto is = [&](const char *name) { return !strcmp(words[1], name); };
  const bool good = count < 3;
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  cudaStreamCreateWithFlags(&loose, cudaStreamNonBlocking);
  cudaEventCreate(&before);
  cudaEventCreate(&after);
  cudaMalloc(&values, BYTES);
  cudaMalloc(&other, BYTES);
  cudaMallocHost(&pinned, BYTES);
  cudaMallocManaged(&total, sizeof(int));
  for (int i = 0; i < N; ++i) pageable[i] = pinned[i] = i;
  *total = 0;
  cudaMemcpy(values, pinned, BYTES, H2D);
  int seen = 0;
  float ms;

  if (!strncmp(words[1], "host ", 5)) {
    cudaEventRecord(before, a);
    sum<<<1, N, 0, a>>>(values, total);
    cudaEventRecord(after, a);
    if (is("host stream")) cudaStreamSynchronize(good ? a : b);
    if (is("host default")) cudaStreamSynchronize(good ? 0 : loose);
    if (is("host event")) cudaEventSynchronize(good ? after : before);
    if (is("host polls stream")) while (cudaStreamQuery(a) == cudaErrorNotReady && good) {}
    if (is("host polls event")) while (cudaEventQuery(after) == cudaErrorNotReady && good) {}
    if (is("host memset")) cudaMemset(good ? pinned : other, 0, 4);
    if (is("host copy")) cudaMemcpy(good ? pageable : other, values, 4, good ? D2H : D2D);
    if (is("host async copy")) cudaMemcpyAsync(good ? pageable : pinned, values, 4, D2H, a);
    if (is("host upload")) good ? cudaMemcpy(other, pageable, 4, H2D) : cudaMemcpyAsync(other, pageable, 4, H2D);
    if (is("host free")) cudaFree(good ? other : nullptr);
    if (is("host chain")) cudaStreamWaitEvent(b, good ? after : before), cudaStreamSynchronize(b);
    if (is("host other callback")) cudaLaunchHostFunc(b, [](void *) {}, nullptr);
    if (is("host other callback") && good) cudaStreamSynchronize(a);
    if (is("host file") && good) cudaDeviceSynchronize();
    if (is("host file")) seen = fwrite(total, 4, 1, tmpfile());  // host file
    seen = *total;  // host
  }
  if (is("source")) {
    cudaMemcpyAsync(other, good ? pageable : pinned, BYTES, H2D, a);
    seen = pinned[3] + pageable[3];
    pageable[3] = pinned[3] = 0;  // source
  }
  if (is("halves")) {
    cudaMemcpyAsync(pinned, values, BYTES / 2, D2H, a);
    cudaMemcpyAsync(pinned + N / 2, values + N / 2, BYTES / 2, D2H, b);
    cudaStreamSynchronize(a);
    for (int i = 0; i < (good ? N / 2 : N); ++i) seen += pinned[i];  // halves
  }
  if (is("registered")) {
    int *own = (int *)calloc(N, sizeof(int));
    cudaHostRegister(own, BYTES, 0);
    cudaMemcpyAsync(other, own, BYTES / 2, H2D, a);  // registered
    own[good ? N / 2 : 0] = 1;
  }
  if (is("time")) {
    cudaEventRecord(before, a);
    twice<<<1, N, 0, a>>>(values);
    cudaEventRecord(after, a);
    while (cudaEventElapsedTime(&ms, before, after) == cudaErrorNotReady && good) {}  // time
    seen = cudaGetLastError();
  }
  if (is("event")) {
    cudaMemcpyAsync(other, pinned, BYTES, H2D, a);
    cudaEventRecord(after, a);
    if (good) cudaStreamWaitEvent(b, after);
    sum<<<1, N, 0, b>>>(other, total);  // event
  }
  if (is("legacy")) {
    twice<<<1, N, 0, good ? a : loose>>>(values);
    cudaMemcpy(pageable, values, BYTES, D2H);  // legacy
  }
  if (is("through legacy")) {
    twice<<<1, N, 0, a>>>(values);
    cudaEventRecord(after, good ? cudaStreamLegacy : cudaStreamPerThread);
    sum<<<1, N, 0, b>>>(values, total);  // through legacy
  }
  if (is("staged")) {
    cudaMemcpy(other, good ? pinned : pageable, BYTES, H2D);
    sum<<<1, N, 0, loose>>>(other, total);  // staged
  }
  if (is("pieces")) {
    twice<<<1, N / 2, 0, a>>>(values);
    twice<<<1, N / 2, 0, b>>>(values + N / 2 - !good);  // pieces
  }
  if (is("atomics")) {
    largest<<<1, N / 2, 0, a>>>(values, total);
    largest<<<1, N / 2, 0, b>>>(values + N / 2, total);
    if (!good) cudaMemsetAsync(total, 0, 4, a);  // atomics
  }
  if (is("constant")) {
    cudaMemcpyToSymbolAsync(weights, pinned, 4, 0, H2D, a);
    weigh<<<1, N, 0, b>>>(values, good);  // constant
  }
  if (is("pool")) {
    cudaMallocAsync(&other, BYTES, a);
    cudaMemsetAsync(other, 0, BYTES, a);
    cudaFreeAsync(other, good ? a : b);  // pool
  }
  // In each of these, `bad` leaves a wait that may be enough, but cannot be seen.
  if (is("callback")) {
    sum<<<1, N, 0, a>>>(values, total);
    cudaLaunchHostFunc(a, [](void *) { pageable[0] = *total; }, nullptr);
    if (good) cudaStreamSynchronize(a);
    seen = *total - pageable[0];
  }
  if (is("other thread") || is("other thread, other stream")) {
    twice<<<1, 1, 0, a>>>(total);
    std::thread([] { cudaDeviceSynchronize(); }).join();
    if (good) cudaStreamSynchronize(a);
    if (is("other thread")) seen = *total;
    else twice<<<1, 1, 0, b>>>(total);
  }
  if (is("worker")) {
    std::thread([] { twice<<<1, 1, 0, a>>>(total), cudaStreamSynchronize(a); }).join();
    std::thread([] { twice<<<1, 1, 0, b>>>(total); }).join();
    good ? cudaDeviceSynchronize() : cudaLaunchHostFunc(b, [](void *) {}, nullptr);
    seen = *total;
  }
  if (is("system fence")) {
    publish<<<1, 1, 0, a>>>(total);
    if (good) cudaStreamSynchronize(a);
    seen = *total - 1;
  }
  if (is("lock")) {
    locked<<<1, 1, 0, a>>>(values, total);
    locked<<<1, 1, 0, good ? a : b>>>(values, total);
  }
  if (is("registered result")) {
    int *own = (int *)calloc(N, sizeof(int));
    cudaHostRegister(own, BYTES, 0);
    good ? cudaMemcpy(own, values, BYTES, D2H) : cudaMemcpyAsync(own, values, BYTES, D2H, a);
    seen = own[0];
  }
  if (is("many accesses")) {
    cudaMemcpyAsync(pinned + 1, values, 4, D2H, a);
    if (good) cudaStreamSynchronize(a);
    for (int i = 0; i < 40000; ++i) seen += *(volatile int *)pinned;
  }
  cudaDeviceSynchronize();
  printf("%d\n", seen);
}
