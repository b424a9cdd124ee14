// The format of an array's elements, from their C++ type or from a kind that fixes their size.
#ifndef __CHANNEL_DESCRIPTOR_H__
#define __CHANNEL_DESCRIPTOR_H__

#include "cuda_runtime_api.h"

#ifdef __cplusplus

#define HEDDLE_FORMAT(channels, bits, kind)                                                        \
  cudaCreateChannelDesc(channels > 0 ? bits : 0, channels > 1 ? bits : 0, channels > 2 ? bits : 0, \
                        channels > 3 ? bits : 0, cudaChannelFormatKind##kind)

template <class T> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  return HEDDLE_FORMAT(0, 0, None);
}
template <cudaChannelFormatKind> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  return HEDDLE_FORMAT(0, 0, None);
}

#define HEDDLE_FORMAT_OF(argument, channels, bits, kind)                                           \
  template <> inline cudaChannelFormatDesc cudaCreateChannelDesc<argument>() {                     \
    return HEDDLE_FORMAT(channels, bits, kind);                                                    \
  }
#define HEDDLE_TYPES(T, stem, bits, kind)                                                          \
  HEDDLE_FORMAT_OF(T, 1, bits, kind)                                                               \
  HEDDLE_FORMAT_OF(stem##1, 1, bits, kind)                                                         \
  HEDDLE_FORMAT_OF(stem##2, 2, bits, kind) HEDDLE_FORMAT_OF(stem##4, 4, bits, kind)
#define HEDDLE_KIND(kind, channels, bits)                                                          \
  HEDDLE_FORMAT_OF(cudaChannelFormatKind##kind, channels, bits, kind)
#define HEDDLE_NORMALIZED(sign, bits)                                                              \
  HEDDLE_KIND(sign##Normalized##bits##X1, 1, bits)                                                 \
  HEDDLE_KIND(sign##Normalized##bits##X2, 2, bits)                                                 \
  HEDDLE_KIND(sign##Normalized##bits##X4, 4, bits)

#ifdef __CHAR_UNSIGNED__
HEDDLE_FORMAT_OF(char, 1, 8, Unsigned)
#else
HEDDLE_FORMAT_OF(char, 1, 8, Signed)
#endif
HEDDLE_TYPES(signed char, char, 8, Signed)
HEDDLE_TYPES(unsigned char, uchar, 8, Unsigned)
HEDDLE_TYPES(short, short, 16, Signed)
HEDDLE_TYPES(unsigned short, ushort, 16, Unsigned)
HEDDLE_TYPES(int, int, 32, Signed)
HEDDLE_TYPES(unsigned, uint, 32, Unsigned)
HEDDLE_TYPES(float, float, 32, Float)

HEDDLE_NORMALIZED(Signed, 8)
HEDDLE_NORMALIZED(Unsigned, 8)
HEDDLE_NORMALIZED(Signed, 16)
HEDDLE_NORMALIZED(Unsigned, 16)
HEDDLE_KIND(NV12, 3, 8)
HEDDLE_KIND(UnsignedBlockCompressed1, 4, 8)
HEDDLE_KIND(UnsignedBlockCompressed1SRGB, 4, 8)
HEDDLE_KIND(UnsignedBlockCompressed2, 4, 8)
HEDDLE_KIND(UnsignedBlockCompressed2SRGB, 4, 8)
HEDDLE_KIND(UnsignedBlockCompressed3, 4, 8)
HEDDLE_KIND(UnsignedBlockCompressed3SRGB, 4, 8)
HEDDLE_KIND(UnsignedBlockCompressed4, 1, 8)
HEDDLE_KIND(SignedBlockCompressed4, 1, 8)
HEDDLE_KIND(UnsignedBlockCompressed5, 2, 8)
HEDDLE_KIND(SignedBlockCompressed5, 2, 8)
HEDDLE_KIND(UnsignedBlockCompressed6H, 3, 16)
HEDDLE_KIND(SignedBlockCompressed6H, 3, 16)
HEDDLE_KIND(UnsignedBlockCompressed7, 4, 8)
HEDDLE_KIND(UnsignedBlockCompressed7SRGB, 4, 8)

template <>
inline cudaChannelFormatDesc
cudaCreateChannelDesc<cudaChannelFormatKindUnsignedNormalized1010102>() {
  return cudaCreateChannelDesc(10, 10, 10, 2, cudaChannelFormatKindUnsignedNormalized1010102);
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() { return HEDDLE_FORMAT(1, 16, Float); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return HEDDLE_FORMAT(1, 16, Float); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() { return HEDDLE_FORMAT(2, 16, Float); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() { return HEDDLE_FORMAT(4, 16, Float); }
inline cudaChannelFormatDesc cudaCreateChannelDescNV12() { return HEDDLE_FORMAT(3, 8, NV12); }

#undef HEDDLE_NORMALIZED
#undef HEDDLE_KIND
#undef HEDDLE_TYPES
#undef HEDDLE_FORMAT_OF
#undef HEDDLE_FORMAT

#endif

#endif
