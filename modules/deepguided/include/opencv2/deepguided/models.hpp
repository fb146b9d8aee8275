#ifndef OPENCV_DEEPGUIDED_MODELS_HPP
#define OPENCV_DEEPGUIDED_MODELS_HPP

#include "opencv2/core.hpp"

#include <vector>

namespace cv {
namespace deepguided {

//! @addtogroup deepguided
//! @{

//! What a model says about itself.
struct CV_EXPORTS_W_SIMPLE ModelInfo
{
    CV_PROP String kind;        //!< "operator" or "refiner" for DeepGuidedFilter, or "svlrm"
    CV_PROP String description; //!< one line
    CV_PROP int formatVersion;  //!< of the file
};

//! The names of the models that are compiled into the library.
CV_EXPORTS_W std::vector<String> builtInModels();

/** @brief Reads a model's description without loading its net.
@param model A built-in name, or the path of a `.dgm` file.
*/
CV_EXPORTS_W ModelInfo describeModel(const String& model);

//! @}

} // namespace deepguided
} // namespace cv

#endif
