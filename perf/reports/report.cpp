#include "report.hpp"

#include <opencv2/deepguided.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>

int report::run(int argc, char** argv, const char* description, const Tables& tables,
                const std::vector<Option>& options)
try
{
    std::vector<std::string> wanted;
    CLI::App app(description);
    app.add_option("tables", wanted, "By default, all")->check(CLI::IsMember(tables));
    for (const Option& option : options)
        app.add_option(option.name, *option.value, option.help);
    CLI11_PARSE(app, argc, argv);

    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    std::printf("OpenCV %s, %d threads, %s kernels\n", CV_VERSION, cv::getNumThreads(),
                cv::deepguided::cpuInstructions().c_str());
    for (const auto& [name, print] : tables)
        if (wanted.empty() || std::ranges::contains(wanted, name))
            print();
    return 0;
}
catch (const std::exception& error)
{
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
