// Argument checks. Each error names the argument, what came and what is accepted.
#pragma once

#include "view.hpp"

namespace cv::deepguided {

/// See PublicCall::input.
void checkPicture(InputArray picture, const char* name, std::initializer_list<int> depths,
                  std::initializer_list<int> channels = {});

void checkSameSize(const View& picture, const char* name, const View& other, const char* otherName);

/// Also refuses NaN.
void checkInRange(double value, const char* name, double least, double greatest);

/// True for 8U and 16U, and for floats that pass checkUnitRange.
bool hasUnitRange(const View& image);

/// A float picture for a net must be finite and near 0..1.
void checkUnitRange(const View& picture, const char* name);

/// Windows reach at most this far.
constexpr int maxRadius = 4096;

} // namespace cv::deepguided
