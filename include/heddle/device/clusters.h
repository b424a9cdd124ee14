// Clusters of blocks, from compute capability 9.0.
#pragma once

#include "common.h"

#define HEDDLE_CLUSTER_AXES(function, name)                                                        \
  HEDDLE_INTRINSIC dim3 function() {                                                               \
    return dim3(__nvvm_read_ptx_sreg_##name##_x(), __nvvm_read_ptx_sreg_##name##_y(),              \
                __nvvm_read_ptx_sreg_##name##_z());                                                \
  }
HEDDLE_CLUSTER_AXES(__clusterDim, cluster_nctaid)
HEDDLE_CLUSTER_AXES(__clusterRelativeBlockIdx, cluster_ctaid)
HEDDLE_CLUSTER_AXES(__clusterGridDimInClusters, nclusterid)
HEDDLE_CLUSTER_AXES(__clusterIdx, clusterid)
#undef HEDDLE_CLUSTER_AXES

HEDDLE_INTRINSIC unsigned __clusterDimIsSpecified() { return __nvvm_is_explicit_cluster(); }
HEDDLE_INTRINSIC unsigned __clusterRelativeBlockRank() {
  return __nvvm_read_ptx_sreg_cluster_ctarank();
}
HEDDLE_INTRINSIC unsigned __clusterSizeInBlocks() {
  return __nvvm_read_ptx_sreg_cluster_nctarank();
}

HEDDLE_INTRINSIC void __cluster_barrier_arrive() { __nvvm_barrier_cluster_arrive(); }
HEDDLE_INTRINSIC void __cluster_barrier_arrive_relaxed() {
  __nvvm_barrier_cluster_arrive_relaxed();
}
HEDDLE_INTRINSIC void __cluster_barrier_wait() { __nvvm_barrier_cluster_wait(); }
HEDDLE_INTRINSIC void __threadfence_cluster() { __nvvm_fence_sc_cluster(); }

HEDDLE_INTRINSIC unsigned __isClusterShared(const void* pointer) {
  return __nvvm_isspacep_shared_cluster(pointer);
}
HEDDLE_INTRINSIC void* __cluster_map_shared_rank(const void* pointer, unsigned rank) {
  return __nvvm_mapa(const_cast<void*>(pointer), rank);
}
HEDDLE_INTRINSIC unsigned __cluster_query_shared_rank(const void* pointer) {
  return __nvvm_getctarank(const_cast<void*>(pointer));
}
