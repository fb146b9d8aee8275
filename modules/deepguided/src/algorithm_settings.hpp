// The settings of a public class, for cv::Algorithm's write, read and clear.
#pragma once

#include <opencv2/core.hpp>

#include <functional>
#include <type_traits>

namespace cv::deepguided {

class AlgorithmSettings
{
public:
    /// `algorithm` owns this object.
    explicit AlgorithmSettings(const Algorithm& algorithm) : algorithm_(algorithm) {}

    /// Registers a setting, with the present `value` as its default. `set` validates and assigns a new value. If the
    /// model has no use for the setting, `isUsed` is false and `set` throws.
    template <typename T, typename Setter>
    void add(const char* key, const T& value, bool isUsed, Setter set)
    {
        const double integerLimit = std::is_same_v<T, bool> ? 1 : std::is_integral_v<T> ? INT_MAX : 0;
        settings_.push_back({key, isUsed, integerLimit, static_cast<double>(value),
                             [&value] { return static_cast<double>(value); },
                             [set](double number) { set(static_cast<T>(number)); }});
    }

    void write(FileStorage& storage) const;

    /// `node` is the map that `write` filled, or its parent. A missing key keeps its value, and an error keeps all.
    void read(const FileNode& node) const;

    void restoreDefaults() const;

private:
    struct Setting
    {
        const char* key;
        bool isUsed;
        double integerLimit; ///< the maximum of an integer type; 0 for a real number
        double defaultValue;
        std::function<double()> get;
        std::function<void(double)> set;
    };

    static void readSetting(const Setting& setting, const FileNode& entry);

    const Algorithm& algorithm_;
    std::vector<Setting> settings_;
};

} // namespace cv::deepguided
