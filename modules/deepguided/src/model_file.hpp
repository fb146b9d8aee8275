// Finding and opening models. doc/model-format.md describes the container.
#pragma once

#include "manifest.hpp"

#include <opencv2/core.hpp>

#include <span>

namespace cv::deepguided {

struct BuiltInModel
{
    const char* name;
    const uchar *begin, *end;
};

/// Defined by a source file that the build generates from models/.
const std::vector<BuiltInModel>& builtInModelTable();

/// A container whose magic, version, length and checksum are right.
class ModelFile
{
public:
    /// A built-in name, or else a path.
    static ModelFile open(const std::string& model);

    /// `origin` is what errors call it.
    ModelFile(std::span<const uchar> bytes, const std::string& origin);

    const Manifest& manifest() const { return manifest_; }
    const std::vector<uchar>& net() const { return net_; }
    int version() const { return version_; }

private:
    /// A built-in model without a net is only its manifest.
    ModelFile(const std::string& manifest, const std::string& origin);

    int version_;
    Manifest manifest_;
    std::vector<uchar> net_;
};

} // namespace cv::deepguided
