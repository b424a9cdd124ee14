// Reading and writing through surface objects. x counts bytes, not texels.
#pragma once

#include "common.h"

#include "../../surface_types.h"

// %0 to %3 are the data, %4 is the object, and the coordinates follow.
#define HEDDLE_READ(form, data, place, inputs)                                                     \
  asm volatile("suld.b." form " " data ", [%4, " place "];"                                        \
               : "=r"(bits.word[0]), "=r"(bits.word[1]), "=r"(bits.word[2]), "=r"(bits.word[3])    \
               : "l"(object), HEDDLE_LIST inputs                                                   \
               : "memory")

#define HEDDLE_WRITE(form, data, place, inputs)                                                    \
  asm volatile("sust.b." form " [%4, " place "], " data ";" ::"r"(bits.word[0]),                   \
               "r"(bits.word[1]), "r"(bits.word[2]), "r"(bits.word[3]), "l"(object),               \
               HEDDLE_LIST inputs                                                                  \
               : "memory")

#define HEDDLE_BY_MODE(ACCESS, form, ...)                                                          \
  switch (mode) {                                                                                  \
  case cudaBoundaryModeZero: ACCESS(form ".zero", __VA_ARGS__); break;                             \
  case cudaBoundaryModeClamp: ACCESS(form ".clamp", __VA_ARGS__); break;                           \
  default: ACCESS(form ".trap", __VA_ARGS__);                                                      \
  }

#define HEDDLE_BY_SIZE(ACCESS, geometry, ...)                                                      \
  static_assert(sizeof(Value) <= 16 && (sizeof(Value) & (sizeof(Value) - 1)) == 0,                 \
                "a surface is accessed 1, 2, 4, 8 or 16 bytes at a time");                         \
  switch (sizeof(Value)) {                                                                         \
  case 1: HEDDLE_BY_MODE(ACCESS, geometry ".b8", "{%0}", __VA_ARGS__) break;                       \
  case 2: HEDDLE_BY_MODE(ACCESS, geometry ".b16", "{%0}", __VA_ARGS__) break;                      \
  case 4: HEDDLE_BY_MODE(ACCESS, geometry ".b32", "{%0}", __VA_ARGS__) break;                      \
  case 8: HEDDLE_BY_MODE(ACCESS, geometry ".v2.b32", "{%0, %1}", __VA_ARGS__) break;               \
  default: HEDDLE_BY_MODE(ACCESS, geometry ".v4.b32", "{%0, %1, %2, %3}", __VA_ARGS__)             \
  }

#define HEDDLE_MODE cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap

#define HEDDLE_STORING_READ(name, parameters, arguments)                                           \
  template <class Value>                                                                           \
  HEDDLE_INTRINSIC void name##read(Value* value, cudaSurfaceObject_t object,                       \
                                   HEDDLE_LIST parameters, HEDDLE_MODE) {                          \
    *value = name##read<Value>(object, HEDDLE_LIST arguments, mode);                               \
  }

#define HEDDLE_SURFACE(name, geometry, parameters, arguments, place, inputs)                       \
  template <class Value>                                                                           \
  HEDDLE_INTRINSIC Value name##read(cudaSurfaceObject_t object, HEDDLE_LIST parameters,            \
                                    HEDDLE_MODE) {                                                 \
    __heddle::Words<Value, 4> bits;                                                                \
    HEDDLE_BY_SIZE(HEDDLE_READ, geometry, place, inputs)                                           \
    return bits.value();                                                                           \
  }                                                                                                \
  template <class Value>                                                                           \
  HEDDLE_INTRINSIC void name##write(Value value, cudaSurfaceObject_t object,                       \
                                    HEDDLE_LIST parameters, HEDDLE_MODE) {                         \
    const auto bits = __heddle::Words<Value, 4>::of(value);                                        \
    HEDDLE_BY_SIZE(HEDDLE_WRITE, geometry, place, inputs)                                          \
  }                                                                                                \
  HEDDLE_STORING_READ(name, parameters, arguments)

HEDDLE_SURFACE(surf1D, "1d", (int x), (x), "{%5}", ("r"(x)))
HEDDLE_SURFACE(surf2D, "2d", (int x, int y), (x, y), "{%5, %6}", ("r"(x), "r"(y)))
HEDDLE_SURFACE(surf3D, "3d", (int x, int y, int z), (x, y, z), "{%5, %6, %7, %7}",
               ("r"(x), "r"(y), "r"(z)))
HEDDLE_SURFACE(surf1DLayered, "a1d", (int x, int layer), (x, layer), "{%5, %6}",
               ("r"(layer), "r"(x)))
HEDDLE_SURFACE(surf2DLayered, "a2d", (int x, int y, int layer), (x, y, layer), "{%5, %6, %7, %7}",
               ("r"(layer), "r"(x), "r"(y)))

// To a surface, the faces of cubemaps are layers.
#define HEDDLE_CUBEMAP(name)                                                                       \
  template <class Value>                                                                           \
  HEDDLE_INTRINSIC Value name##read(cudaSurfaceObject_t object, int x, int y, int face,            \
                                    HEDDLE_MODE) {                                                 \
    return surf2DLayeredread<Value>(object, x, y, face, mode);                                     \
  }                                                                                                \
  template <class Value>                                                                           \
  HEDDLE_INTRINSIC void name##write(Value value, cudaSurfaceObject_t object, int x, int y,         \
                                    int face, HEDDLE_MODE) {                                       \
    surf2DLayeredwrite(value, object, x, y, face, mode);                                           \
  }                                                                                                \
  HEDDLE_STORING_READ(name, (int x, int y, int face), (x, y, face))
HEDDLE_CUBEMAP(surfCubemap)
HEDDLE_CUBEMAP(surfCubemapLayered)

#undef HEDDLE_CUBEMAP
#undef HEDDLE_SURFACE
#undef HEDDLE_STORING_READ
#undef HEDDLE_MODE
#undef HEDDLE_BY_SIZE
#undef HEDDLE_BY_MODE
#undef HEDDLE_WRITE
#undef HEDDLE_READ
