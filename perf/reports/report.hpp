// What the speed and quality reports share: each is a list of Markdown tables, chosen by name.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <vector>

namespace report {

inline void heading(const std::string& title, const std::vector<std::string>& columns)
{
    std::string names = "|", rule = "|";
    for (const std::string& column : columns)
    {
        names += " " + column + " |";
        rule += "---|";
    }
    std::printf("\n### %s\n\n%s\n%s\n", title.c_str(), names.c_str(), rule.c_str());
}

using Tables = std::vector<std::pair<std::string, std::function<void()>>>;

struct Option
{
    const char *name, *help;
    std::string* value;
};

/// A report's `main`: prints the tables that the command line names, or all of them.
int run(int argc, char** argv, const char* description, const Tables& tables, const std::vector<Option>& options);

} // namespace report
