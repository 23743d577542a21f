#include "experiments/commands/convert.hpp"

#include "experiments/experiment.hpp"
#include "models/platform_file.hpp"
#include "support/error.hpp"
#include "workloads/exports.hpp"
#include "workloads/writer.hpp"

namespace wattspan {

void convert_workload(const ConvertOptions& options) {
    const std::string ending = lower_case(options.output.extension().string());
    const bool is_dot = ending == ".dot" || ending == ".gv";
    if (is_dot ? !options.format.empty() && options.format != "dot" : ending != ".json" || options.format == "dot")
        throw Error(options.output.string(), "DOT needs a name that ends in .dot, and the other formats one in .json");
    if (std::filesystem::exists(options.output))
        throw Error(options.output.string(), "it exists already, and is left as it is");

    const std::string entry = options.workload.starts_with('{') ? options.workload : json_string(options.workload);
    const Experiment experiment{.platforms = {read_platform(platform_entry(options.platform))},
                                .workloads = read_workload_entry(JsonNode::parse(entry, ""))};
    if (experiment.workloads.size() > 1 || experiment.workloads.front().instances > 1)
        throw Error("this is a sweep or has instances, and a file holds one workload");
    const auto workload = experiment.make_workload({});
    for (const std::string& note : workload->notes) fmt::print(stderr, "note: {}\n", note);
    write_file(options.output, (is_dot                         ? dot_text
                                : options.format == "wfformat" ? wfformat_text
                                                               : native_json)(*workload));
}

}  // namespace wattspan
