// OpenCL reaches Heddle only through PoCL's CUDA device. A program that takes another device, or
// finds none, would say nothing of Heddle's having been left out.
#pragma once

#include <link.h>
#include <string_view>

namespace heddle::loader {

/// Whether it is one of PoCL's other devices, which a program might pick before the CUDA device.
bool isRivalDevice(std::string_view path);

/// Does nothing unless the object is libOpenCL. Nothing may have bound to it yet.
void watchOpenCl(const link_map& object);

} // namespace heddle::loader
