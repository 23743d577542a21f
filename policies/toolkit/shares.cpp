#include "policies/toolkit/shares.hpp"

#include <algorithm>

namespace wattspan {
namespace {
using Part = Division::Part;

double sum_of_shares(const Division& division) {
    double sum = 0;
    for (const Part& part : division.parts) sum += part.share;
    return sum;
}
}  // namespace

void scale_to(Division& division, double total) {
    const double factor = std::min(total, division.left) / sum_of_shares(division);
    for (Part& part : division.parts) part.share *= factor;
}

FirstRatio::FirstRatio(const Arguments& arguments, const Platform& platform)
    : platform_(platform), gpu_share_(arguments.has("gpu_share") ? arguments.number("gpu_share") : unknown) {}

Parameter FirstRatio::parameter() {
    return number_parameter("gpu_share", {}, 0.001, 0.999, "of the GPUs at first; by default as the peak speeds are");
}

void FirstRatio::share_out(Division& division, double total) const {
    const auto type_of = [&](const Part& part) -> const DeviceType& { return platform_.type_of(part.device); };
    const bool has_speeds =
        std::ranges::all_of(division.parts, [&](const Part& part) { return is_known(type_of(part).speed); });
    double on_gpus = 0;
    double on_cpus = 0;
    for (Part& part : division.parts) {
        part.share = has_speeds ? type_of(part).speed * type_of(part).workers : 1;
        (type_of(part).kind == Kind::gpu ? on_gpus : on_cpus) += part.share;
    }
    if (is_known(gpu_share_) && on_gpus > 0 && on_cpus > 0)
        for (Part& part : division.parts)
            part.share *= type_of(part).kind == Kind::gpu ? gpu_share_ / on_gpus : (1 - gpu_share_) / on_cpus;
    scale_to(division, total);
}

double share_by_rates(Division& division, double total) {
    const auto rate_of = [](const Part& part) {
        return part.share > 0 ? part.share / std::max(part.time, instant) : 0;
    };
    const double shares = sum_of_shares(division);
    double rates = 0;
    for (const Part& part : division.parts) rates += rate_of(part);
    double moved = 0;
    for (Part& part : division.parts) {
        const double ratio = rate_of(part) / rates;
        if (part.share > 0) moved = std::max(moved, std::abs(ratio * shares / part.share - 1));
        part.share = ratio;
    }
    scale_to(division, total);
    return moved;
}

void share_by_lines(Division& division, std::span<const TimeLine> lines) {
    const auto rate_of = [](const TimeLine& line) { return 1 / std::max(line.slope, instant); };
    // Each step leaves out the devices that start after the end so far, which brings the end forward.
    Seconds end = infinite;
    for (Seconds before = unknown; !(end >= before);) {
        double rates = 0;
        double lost = 0;
        for (const TimeLine& line : lines) {
            if (line.start > end) continue;
            rates += rate_of(line);
            lost += line.start * rate_of(line);
        }
        before = std::exchange(end, std::min(end, (division.left + lost) / rates));
    }
    for (std::size_t at = 0; at < lines.size(); ++at)
        division.parts[at].share = std::max(0.0, end - lines[at].start) * rate_of(lines[at]);
    if (sum_of_shares(division) == 0)  // the work is lost in the rounding of the starts
        division.parts[std::ranges::min_element(lines, {}, &TimeLine::start) - lines.begin()].share = 1;
    scale_to(division, division.left);
}

}  // namespace wattspan
