// CUB's best call for each problem of `src/problems/`, with its operands in the same order.
#pragma once

#include "calls/elementwise.cuh"
#include "calls/fold.cuh"
#include "calls/histogram.cuh"
#include "calls/segmented.cuh"
#include "calls/select.cuh"
#include "calls/sort.cuh"
#include "calls/sorted.cuh"

inline Call find_call(const std::string &name) {
  for (const auto family : {elementwise_calls, fold_calls, histogram_calls, segmented_calls,
                            select_calls, sort_calls, sorted_calls}) {
    if (const Calls calls = family(); calls.count(name)) return calls.at(name);
  }
  throw std::runtime_error("calls/ has no `" + name + "`");
}
