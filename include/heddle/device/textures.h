// Reading through texture objects.
#pragma once

#include "common.h"

#include "../../texture_types.h"

namespace __heddle {

template <class Texel, bool isVector = __is_class(Texel)> struct ChannelOf {
  using type = Texel;
};
template <class Texel> struct ChannelOf<Texel, true> {
  using type = decltype(Texel::x);
};

/// An instruction gives four channels of 32 bits, whatever the texel has.
template <class Texel> struct Fetched {
  using Channel = typename ChannelOf<Texel>::type;
  static constexpr int count = sizeof(Texel) / sizeof(Channel);
  static_assert(sizeof(Channel) <= 4 && count != 3,
                "a texel has 1, 2 or 4 channels, each a char, a short, an int or a float");

  unsigned word[4];
  unsigned isResident;

  HEDDLE_INTRINSIC Texel texel() const {
    Channel channels[count];
    for (int i = 0; i < count; ++i)
      channels[i] = __is_same(Channel, float) ? Channel(bitsAs<float>(word[i])) : Channel(word[i]);
    return bitsAs<Texel>(channels);
  }
};

} // namespace __heddle

// %0 to %3 are the channels, %4 says if the texel is resident, %5 is the object, and the inputs
// follow. Only a texture's format decides between signed and unsigned, but PTX has a type for each.
#define HEDDLE_FETCH_AS(text, inputs)                                                              \
  asm volatile(text                                                                                \
               : "=r"(got.word[0]), "=r"(got.word[1]), "=r"(got.word[2]), "=r"(got.word[3]),       \
                 "=r"(got.isResident)                                                              \
               : "l"(object), HEDDLE_LIST inputs)

#define HEDDLE_FETCH(before, after, inputs)                                                        \
  if (__is_same(typename decltype(got)::Channel, float))                                           \
    HEDDLE_FETCH_AS(before ".v4.f32" after, inputs);                                               \
  else if (__is_signed(typename decltype(got)::Channel))                                           \
    HEDDLE_FETCH_AS(before ".v4.s32" after, inputs);                                               \
  else                                                                                             \
    HEDDLE_FETCH_AS(before ".v4.u32" after, inputs)

// Each function returns the texel, and has a twin that stores it.
#define HEDDLE_FORMS(name, parameters, arguments, ...)                                             \
  template <class Texel>                                                                           \
  HEDDLE_INTRINSIC Texel name(cudaTextureObject_t object, HEDDLE_LIST parameters) {                \
    __heddle::Fetched<Texel> got;                                                                  \
    __VA_ARGS__;                                                                                   \
    return got.texel();                                                                            \
  }                                                                                                \
  template <class Texel>                                                                           \
  HEDDLE_INTRINSIC void name(Texel* texel, cudaTextureObject_t object, HEDDLE_LIST parameters) {   \
    *texel = name<Texel>(object, HEDDLE_LIST arguments);                                           \
  }

#define HEDDLE_PLAIN(opcode, operands, inputs)                                                     \
  HEDDLE_FETCH(opcode, ".f32 {%0, %1, %2, %3}, " operands ";", inputs)

#define HEDDLE_ASKING(opcode, operands, inputs)                                                    \
  HEDDLE_FETCH("{ .reg .pred p; " opcode,                                                          \
               ".f32 {%0, %1, %2, %3}|p, " operands "; selp.u32 %4, 1, 0, p; }", inputs)

#define HEDDLE_TEXTURE(name, parameters, arguments, opcode, operands, inputs)                      \
  HEDDLE_FORMS(name, parameters, arguments, HEDDLE_PLAIN(opcode, operands, inputs))

// For the geometries that a sparse array can have.
#define HEDDLE_SPARSE(name, parameters, arguments, opcode, operands, inputs)                       \
  HEDDLE_TEXTURE(name, parameters, arguments, opcode, operands, inputs)                            \
  HEDDLE_FORMS(name, (HEDDLE_LIST parameters, bool* isResident),                                   \
               (HEDDLE_LIST arguments, isResident), HEDDLE_ASKING(opcode, operands, inputs);       \
               *isResident = got.isResident)

// A geometry is read at its base level, at a given one, or at the one that two gradients imply.
#define HEDDLE_GEOMETRY(DEFINE, name, geometry, parameters, arguments, place, inputs, Slope,       \
                        slopes, slopeInputs)                                                       \
  DEFINE(name, parameters, arguments, "tex." geometry, "[%5, " place "]", inputs)                  \
  DEFINE(name##Lod, (HEDDLE_LIST parameters, float level), (HEDDLE_LIST arguments, level),         \
         "tex.level." geometry, "[%5, " place "], %[level]",                                       \
         (HEDDLE_LIST inputs, [level] "f"(level)))                                                 \
  DEFINE(name##Grad, (HEDDLE_LIST parameters, Slope dx, Slope dy),                                 \
         (HEDDLE_LIST arguments, dx, dy), "tex.grad." geometry, "[%5, " place "], " slopes,        \
         (HEDDLE_LIST inputs, HEDDLE_LIST slopeInputs))

#define HEDDLE_LINE(...)                                                                           \
  HEDDLE_GEOMETRY(HEDDLE_TEXTURE, __VA_ARGS__, float, "{%[a]}, {%[b]}", ([a] "f"(dx), [b] "f"(dy)))
#define HEDDLE_PLANE(...)                                                                          \
  HEDDLE_GEOMETRY(HEDDLE_SPARSE, __VA_ARGS__, float2, "{%[a], %[b]}, {%[c], %[d]}",                \
                  ([a] "f"(dx.x), [b] "f"(dx.y), [c] "f"(dy.x), [d] "f"(dy.y)))
#define HEDDLE_SPACE(...)                                                                          \
  HEDDLE_GEOMETRY(                                                                                 \
      __VA_ARGS__, float4, "{%[a], %[b], %[c], %[c]}, {%[d], %[e], %[f], %[f]}",                   \
      ([a] "f"(dx.x), [b] "f"(dx.y), [c] "f"(dx.z), [d] "f"(dy.x), [e] "f"(dy.y), [f] "f"(dy.z)))

HEDDLE_FORMS(tex1Dfetch, (int x), (x),
             HEDDLE_FETCH("tex.1d", ".s32 {%0, %1, %2, %3}, [%5, {%6}];", ("r"(x))))
HEDDLE_LINE(tex1D, "1d", (float x), (x), "{%6}", ("f"(x)))
HEDDLE_LINE(tex1DLayered, "a1d", (float x, int layer), (x, layer), "{%6, %7}", ("r"(layer), "f"(x)))
HEDDLE_PLANE(tex2D, "2d", (float x, float y), (x, y), "{%6, %7}", ("f"(x), "f"(y)))
HEDDLE_PLANE(tex2DLayered, "a2d", (float x, float y, int layer), (x, y, layer), "{%6, %7, %8, %8}",
             ("r"(layer), "f"(x), "f"(y)))
HEDDLE_SPACE(HEDDLE_SPARSE, tex3D, "3d", (float x, float y, float z), (x, y, z), "{%6, %7, %8, %8}",
             ("f"(x), "f"(y), "f"(z)))
HEDDLE_SPACE(HEDDLE_TEXTURE, texCubemap, "cube", (float x, float y, float z), (x, y, z),
             "{%6, %7, %8, %8}", ("f"(x), "f"(y), "f"(z)))
HEDDLE_SPACE(HEDDLE_TEXTURE, texCubemapLayered, "acube", (float x, float y, float z, int layer),
             (x, y, z, layer), "{%6, %7, %8, %9}", ("r"(layer), "f"(x), "f"(y), "f"(z)))

#define HEDDLE_GATHER(FETCH)                                                                       \
  switch (channel) {                                                                               \
  case 1: FETCH("tld4.g.2d", "[%5, {%6, %7}]", ("f"(x), "f"(y))); break;                           \
  case 2: FETCH("tld4.b.2d", "[%5, {%6, %7}]", ("f"(x), "f"(y))); break;                           \
  case 3: FETCH("tld4.a.2d", "[%5, {%6, %7}]", ("f"(x), "f"(y))); break;                           \
  default: FETCH("tld4.r.2d", "[%5, {%6, %7}]", ("f"(x), "f"(y)));                                 \
  }
HEDDLE_FORMS(tex2Dgather, (float x, float y, int channel = 0), (x, y, channel),
             HEDDLE_GATHER(HEDDLE_PLAIN))
HEDDLE_FORMS(tex2Dgather, (float x, float y, bool* isResident, int channel = 0),
             (x, y, isResident, channel), HEDDLE_GATHER(HEDDLE_ASKING);
             *isResident = got.isResident)

#undef HEDDLE_GATHER
#undef HEDDLE_SPACE
#undef HEDDLE_PLANE
#undef HEDDLE_LINE
#undef HEDDLE_GEOMETRY
#undef HEDDLE_SPARSE
#undef HEDDLE_TEXTURE
#undef HEDDLE_ASKING
#undef HEDDLE_PLAIN
#undef HEDDLE_FORMS
#undef HEDDLE_FETCH
#undef HEDDLE_FETCH_AS
