// A model's manifest: a JSON object with typed, validated entries.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cv::deepguided {

/// Throws "`origin` `message`", where `origin` names the model.
[[noreturn]] void throwModelError(const std::string& origin, const std::string& message);

/// One level of a model's manifest. A missing or ill-formed entry is an error that names the model and the entry.
class Manifest
{
public:
    Manifest() = default;

    static Manifest parse(std::string_view text, const std::string& origin);

    /// An entry of null counts as missing.
    bool has(const char* key) const;
    Manifest section(const char* key) const;
    std::string text(const char* key) const;
    double number(const char* key, double least, double greatest) const;

    /// false and true count as 0 and 1.
    int integer(const char* key, int least, int greatest) const;

    /// Which of the choices the text is.
    int choice(const char* key, std::initializer_list<const char*> choices) const;

    /// Finite numbers: `count` of them, or if that is 0, from 1 to `limit`.
    std::vector<float> numbers(const char* key, size_t count, size_t limit = 0) const;

    /// Throws, with the model's name before the message.
    [[noreturn]] void refuse(const std::string& message) const { throwModelError(origin_, message); }

private:
    Manifest(std::shared_ptr<const nlohmann::json> object, std::string origin)
        : object_(std::move(object)), origin_(std::move(origin))
    {}

    /// Null if it is missing.
    const nlohmann::json& getEntry(const char* key) const;
    [[noreturn]] void refuseEntry(const char* key, const std::string& expected) const;

    std::shared_ptr<const nlohmann::json> object_;
    std::string origin_;
};

} // namespace cv::deepguided
