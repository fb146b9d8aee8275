#include "algorithm_settings.hpp"

#include "checks.hpp"

namespace cv::deepguided {

static std::string describeNode(const FileNode& node)
{
    if (node.isString())
        return '"' + node.string() + '"';
    return node.isMap() ? "a map" : node.isSeq() ? "a sequence" : node.isNone() ? "empty" : "a number";
}

void AlgorithmSettings::write(FileStorage& storage) const
{
    storage << "name" << algorithm_.getDefaultName();
    for (const Setting& setting : settings_)
        if (setting.isUsed && setting.integerLimit > 0)
            storage << setting.key << static_cast<int>(setting.get());
        else if (setting.isUsed)
            storage << setting.key << setting.get();
}

void AlgorithmSettings::readSetting(const Setting& setting, const FileNode& entry)
{
    if (!entry.isInt() && !entry.isReal())
        CV_Error_(Error::StsParseError,
                  ("the stored %s is %s; expected a number", setting.key, describeNode(entry).c_str()));
    const double value = entry.real();
    if (setting.integerLimit > 0)
    {
        checkInRange(value, setting.key, 0, setting.integerLimit);
        if (value != std::floor(value))
            CV_Error_(Error::StsParseError, ("the stored %s is %g; expected an integer", setting.key, value));
    }
    setting.set(value);
}

void AlgorithmSettings::read(const FileNode& node) const
{
    const String name = algorithm_.getDefaultName();
    if (!node.isMap())
        CV_Error_(Error::StsParseError, ("the node is %s; expected a map with the settings of a %s",
                                         describeNode(node).c_str(), name.c_str()));
    const FileNode entries = node[name].isMap() ? node[name] : node;
    if (entries["name"].string() != name)
        CV_Error_(Error::StsParseError,
                  ("the stored name is \"%s\"; expected \"%s\"", entries["name"].string().c_str(), name.c_str()));

    std::vector<double> previousValues;
    try
    {
        for (const Setting& setting : settings_)
        {
            previousValues.push_back(setting.get());
            if (!entries[setting.key].empty())
                readSetting(setting, entries[setting.key]);
        }
    }
    catch (const Exception&)
    {
        for (size_t i = 0; i < previousValues.size(); ++i)
            if (settings_[i].isUsed)
                settings_[i].set(previousValues[i]);
        throw;
    }
}

void AlgorithmSettings::restoreDefaults() const
{
    for (const Setting& setting : settings_)
        if (setting.isUsed)
            setting.set(setting.defaultValue);
}

} // namespace cv::deepguided
