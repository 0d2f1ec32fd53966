// The form of CUB's calls.
#pragma once

#include <cstdint>
#include <cub/util_type.cuh>
#include <map>

#include "operand.cuh"

// As everywhere in CUB, a call with null scratch only sets `bytes`.
struct Context {
  void *scratch;
  size_t bytes;
  int items;  // 32-bit offsets are CUB's fastest.
  std::vector<int> arguments;
  cudaStream_t stream;
};

using Call = cudaError_t (*)(Context &, Operands &);
using Calls = std::map<std::string, Call>;

template <class T> cub::DoubleBuffer<T> double_buffer(Operand &operand) {
  return {operand.as<T>(), operand.second<T>()};
}
