#include "manifest.hpp"

#include <opencv2/core.hpp>

#include <nlohmann/json.hpp>

#include <cfloat>

namespace cv::deepguided {

using nlohmann::json;

void throwModelError(const std::string& origin, const std::string& message)
{
    CV_Error_(Error::StsParseError, ("%s %s", origin.c_str(), message.c_str()));
}

Manifest Manifest::parse(std::string_view text, const std::string& origin)
try
{
    // This bounds the nesting, and with it the memory that each byte of the text can take.
    constexpr int maxContainerCount = 1024;
    const auto countContainers = [&, count = 0](int, json::parse_event_t event, const json&) mutable {
        count += event == json::parse_event_t::object_start || event == json::parse_event_t::array_start;
        if (count > maxContainerCount)
            throwModelError(origin,
                            format("has a bad manifest; expected at most %d objects and arrays", maxContainerCount));
        return true;
    };
    auto root = std::make_shared<const json>(
        json::parse(text, countContainers, /*allow_exceptions=*/true, /*ignore_comments=*/true));
    if (!root->is_object())
        throwModelError(origin, format("has a bad manifest: it is a JSON %s; expected an object", root->type_name()));
    return {std::move(root), origin};
}
catch (const json::exception& error)
{
    throwModelError(origin, format("has a bad manifest: %.300s", error.what())); // the text quotes the input
}

const json& Manifest::getEntry(const char* key) const
{
    static const json missing;
    const auto entry = object_->find(key);
    return entry == object_->end() ? missing : *entry;
}

bool Manifest::has(const char* key) const
{
    return !getEntry(key).is_null();
}

void Manifest::refuseEntry(const char* key, const std::string& expected) const
{
    refuse(format("has %s manifest entry \"%s\"; expected %s", has(key) ? "a bad" : "no", key, expected.c_str()));
}

Manifest Manifest::section(const char* key) const
{
    if (!getEntry(key).is_object())
        refuseEntry(key, "an object");
    return {{object_, &getEntry(key)}, origin_};
}

std::string Manifest::text(const char* key) const
{
    if (!getEntry(key).is_string())
        refuseEntry(key, "a string");
    return getEntry(key).get<std::string>();
}

int Manifest::choice(const char* key, std::initializer_list<const char*> choices) const
{
    const std::string found = text(key);
    std::string listed;
    for (const char* const& choice : choices)
    {
        if (found == choice)
            return static_cast<int>(&choice - choices.begin());
        listed += format("%s\"%s\"", listed.empty() ? "" : &choice == choices.end() - 1 ? " or " : ", ", choice);
    }
    refuse(format("has the %s \"%s\"; expected %s", key, found.c_str(), listed.c_str()));
}

/// NaN unless the entry is a number or a boolean.
static double convertToNumber(const json& entry)
{
    if (entry.is_boolean())
        return entry.get<bool>();
    return entry.is_number() ? entry.get<double>() : NAN;
}

int Manifest::integer(const char* key, int least, int greatest) const
{
    const double value = convertToNumber(getEntry(key));
    if (!(value >= least && value <= greatest) || value != std::floor(value))
        refuseEntry(key, format("a whole number from %d to %d", least, greatest));
    return static_cast<int>(value);
}

double Manifest::number(const char* key, double least, double greatest) const
{
    const double value = convertToNumber(getEntry(key));
    if (!(value >= least && value <= greatest))
        refuseEntry(key, format("a number from %g to %g", least, greatest));
    return value;
}

std::vector<float> Manifest::numbers(const char* key, size_t count, size_t limit) const
{
    const json& list = getEntry(key);
    std::vector<float> values;
    if (list.is_array())
        for (const json& entry : list)
            if (const double value = convertToNumber(entry); std::abs(value) <= FLT_MAX)
                values.push_back(static_cast<float>(value));
    if (values.empty() || values.size() != list.size() || (count ? values.size() != count : values.size() > limit))
        refuseEntry(key, count ? format("%zu finite numbers", count) : format("1 to %zu finite numbers", limit));
    return values;
}

} // namespace cv::deepguided
