// Uses of the runtime, right and wrong: `uses NAME` makes one. Tests find a line by the comment at its end.
#define _CG_LIMIT_INCLUDED_DEPENDENCIES  // it compiles sooner, and misuse.cu has the whole header
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>

#include "tree.cuh"

constexpr int N = 256;
constexpr auto H2D = cudaMemcpyHostToDevice, D2H = cudaMemcpyDeviceToHost;
int host[N], answer, *values, *total;

struct Span { char tag; const int *first; int count; };
struct Link { Link *next; int value; };
__constant__ int weights[2];
__device__ int offset = 5;
__managed__ int tally = 100;

__global__ void add(Span span, char times, double more, int *sum)
{
  if (threadIdx.x < span.count) atomicAdd(sum, span.first[threadIdx.x] * times + int(more));
}
extern "C" __global__ void twice(float *cells) { cells[threadIdx.x] *= 2; }
__global__ void weigh(const int *in) { atomicAdd(&tally, in[threadIdx.x] * weights[threadIdx.x % 2] + offset); }
__global__ void follow(Link *link, int *sum) { for (*sum = 0; link; link = link->next) *sum += link->value; }
__noinline__ __device__ int scaled(int value, int times) { return value * times; }
__global__ void meet(int *cells)
{
  cells[blockIdx.x] = scaled(cells[blockIdx.x], 10);
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0) cells[0] += cells[1] + cells[2];
}

void show(const int *on_device)
{
  cudaMemcpy(&answer, on_device, sizeof answer, D2H);
  printf("%d\n", answer);
}

void launches()
{
  tree<int, 64><<<N / 64, 64>>>(values, total);  // template
  show(total);
  Span span{'s', values + 1, 3};
  char times = 2;
  double more = 10;
  void *arguments[] = {&span, &times, &more, &total};
  cudaLaunchKernel((void *)add, 1, 32, arguments);  // by address
  show(total);
  cudaLaunchAttribute priority = {cudaLaunchAttributePriority}, both[] = {priority, priority};
  cudaLaunchConfig_t configuration = {1, 32, 0, 0, both, 2};
  cudaLaunchKernelEx(&configuration, add, span, times, more, total);  // configured
  show(total);
  void *cells[] = {&values};
  cudaLaunchCooperativeKernel((void *)meet, 3, 1, cells);  // cooperative
  show(values);
}

void symbols()
{
  const int two[] = {1, 10};
  cudaMemcpyToSymbol(weights, two, sizeof two);
  tally += 1;
  weigh<<<1, 4>>>(values);
  cudaDeviceSynchronize();
  printf("%d\n", tally);
}

void managed()
{
  Link *links[3] = {};
  for (int i = 0; i < 3; ++i) {
    cudaMallocManaged(&links[i], sizeof(Link));
    *links[i] = {i ? links[i - 1] : nullptr, 1 << i};
  }
  follow<<<1, 1>>>(links[2], total);
  show(total);
  float *cells;
  cudaMallocHost(&cells, 64 * sizeof(float));
  for (int i = 0; i < 64; ++i) cells[i] = i;
  twice<<<1, 32>>>(cells);
  const float untouched = cells[40];
  cudaStreamSynchronize(0);
  printf("%g %g\n", cells[31], untouched);
}

void rows()
{
  int *matrix, corner[2][2];
  size_t pitch;
  cudaMallocPitch(&matrix, &pitch, 16 * sizeof(int), 16);
  cudaMemcpy2D(matrix, pitch, host, 16 * sizeof(int), 16 * sizeof(int), 16, H2D);
  cudaMemset2D(matrix + 2, pitch, 0, sizeof(int), 1);
  cudaMemcpy2D(corner, sizeof corner[0], matrix + 1, pitch, sizeof corner[0], 2, cudaMemcpyDefault);
  printf("%d %d %d %d\n", corner[0][0], corner[0][1], corner[1][0], corner[1][1]);
}

void streams(bool wait)
{
  cudaStream_t stream;
  cudaEvent_t start, stop;
  int *pinned;
  cudaStreamCreate(&stream);
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaMallocHost(&pinned, sizeof(int));
  cudaEventRecord(start, stream);
  tree<int, 64><<<N / 64, 64, 0, stream>>>(values, total);
  cudaMemcpyAsync(pinned, total, sizeof(int), D2H, stream);  // queued
  cudaEventRecord(stop, stream);
  if (wait) cudaEventSynchronize(stop);
  printf("%d\n", *pinned);  // reads pinned
  cudaLaunchHostFunc(stream, [](void *text) { puts((char *)text); }, (void *)"called back");
  float ms;
  cudaStreamSynchronize(stream);
  cudaEventElapsedTime(&ms, start, stop);
}

void threads()
{
  pthread_t other;
  pthread_create(&other, nullptr, [](void *) -> void * { return (void *)cudaSetDevice(7); }, nullptr);
  void *code;
  pthread_join(other, &code);
  printf("%ld %d\n", (long)code, cudaGetLastError());
}

void card()
{
  cudaDeviceProp is;
  int warp, blocks, threads;
  cudaGetDeviceProperties(&is, 0);
  cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0);
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, weigh);
  printf("%s %d.%d %d %d %d\n", is.name, is.major, is.minor, is.maxThreadsDim[2], warp, blocks * threads);
}

int deep(int n) { volatile int cells[1000] = {n}; return deep(n + 1) + cells[0]; }  // recurses

int main(int, char **words)
{
  auto is = [&](const char *name) { return !strcmp(words[1], name); };
  for (int i = 0; i < N; ++i) host[i] = i;
  cudaMalloc((void **)&values, sizeof host);
  cudaMalloc(&total, sizeof(int));
  cudaMemcpy(values, host, sizeof host, H2D);
  cudaMemset(total, 0, sizeof(int));
  int *both;
  cudaMallocManaged(&both, sizeof(int));
  *both = 0;

  if (is("launches")) launches();
  if (is("symbols")) symbols();
  if (is("managed")) managed();
  if (is("rows")) rows();
  if (is("streams")) streams(true);
  if (is("threads")) threads();
  if (is("card")) card();
  if (is("status")) return 3;
  if (is("race")) tree<int, RACY_WIDTH><<<1, RACY_WIDTH>>>(values, total);
  if (is("early copy")) streams(false);
  if (is("early read")) tree<int, 64><<<1, 64>>>(values, both);
  if (is("freed")) cudaFree(both);
  answer = *both;  // reads managed
  if (is("device")) answer = values[3];  // reads device
  if (is("result on device")) cudaMalloc((void **)values, 4);  // result on device
  if (is("null")) *(int *)words[2] = 1;  // null
  if (is("divide")) answer = N / answer;  // divides
  if (is("stack")) deep(0);
  cudaGraph_t graph;
  if (is("graph")) puts("so far"), cudaGraphCreate(&graph, 0);  // graph
}
