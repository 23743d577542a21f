// The kinds of program that the papers in docs/papers/ schedule.
#include <numeric>

#include "support/error.hpp"
#include "workloads/generators/generator.hpp"

namespace wattspan {
namespace {

void mixed_bag(const Arguments& given, const Site& /*site*/, Random& random, WorkloadBuilder& builder) {
    const Seconds mean_time = given.number("cpu_time");
    const double spread = given.number("spread");
    const double factor = given.number("factor");
    const double range = given.number("factor_range");
    for (TaskId task = 0, tasks = given.count("tasks"); task < tasks; ++task) {
        const Seconds time = random.around(mean_time, spread);
        builder.add_task(fmt::format("t{}", task), {});
        builder.add_time("cpu", time);
        builder.add_time("gpu", time / (factor * std::pow(range, random.uniform() - 0.5)));
    }
}

Id atom_groups(const Arguments& given) { return (given.count("atoms") - 1) / given.count("atoms_per_task") + 1; }

/// Of each group of atoms, in their order through the box, with a mean of 1.
std::vector<double> densities(const Arguments& given, Random& random) {
    constexpr double ball_width = 0.15;
    const bool is_uniform = given.is("distribution", "uniform");
    const bool is_ball = given.is("distribution", "ball");
    const double contrast = is_uniform ? 1 : given.number("contrast");
    std::vector<double> all(atom_groups(given));
    const auto bell = [](double place) { return std::exp(-std::pow((place - 0.5) / ball_width, 2) / 2); };
    for (Id group = 0; group < count(all); ++group) {
        const double height = (bell((group + 0.5) / count(all)) - bell(0)) / (1 - bell(0));
        all[group] = std::lerp(1, contrast, is_ball ? height : random.uniform());
    }
    const double mean = std::accumulate(all.begin(), all.end(), 0.0) / count(all);
    for (double& density : all) density /= mean;
    return all;
}

void molecular_dynamics(const Arguments& given, const Site& /*site*/, Random& random, WorkloadBuilder& builder) {
    const Id atoms = given.count("atoms");
    const Id per_task = given.count("atoms_per_task");
    const Flops per_atom = given.number("neighbours") * given.number("flops");
    const std::vector<double> density = densities(given, random);
    const Id forces = builder.kernel("forces");
    for (Id step = 0; step < given.count("steps"); ++step) {
        const TaskId first = count(builder.draft().tasks);
        const TaskId move = first + count(density);
        for (Id group = 0; group < count(density); ++group) {
            const Flops flops = std::min(per_task, atoms - group * per_task) * per_atom * density[group];
            builder.add_task(fmt::format("forces_{}_{}", step, group), {.flops = flops, .kernel = forces});
            if (step > 0) builder.add_edge(first - 1, first + group);
            builder.add_edge(first + group, move);
        }
        builder.add_task(fmt::format("move_{}", step), {.kernel = builder.kernel("move")});
        builder.add_time("cpu", given.number("move_time"));
    }
}

void loop(const Arguments& given, const Site& /*site*/, Random& /*random*/, WorkloadBuilder& builder) {
    if (given.has("kernel") != given.has("size")) given.entry().fail("give both 'kernel' and 'size', or neither");
    if (given.has("kernel") && given.has("flops")) given.entry().fail("give 'flops' or a 'kernel', but not both");
    Task task{.flops = given.has("flops") ? given.number("flops") : 1e12, .divisible = true};
    if (given.has("kernel"))
        task = {.size = given.number("size"), .kernel = builder.kernel(given.node("kernel").text()), .divisible = true};
    const DataId data = builder.add_item("data", {.bytes = given.number("bytes")});
    for (Id pass = 0, passes = given.count("passes"); pass < passes; ++pass) {
        builder.add_task(fmt::format("pass{}", pass), task);
        builder.add_access(data, Mode::update);
    }
}

void gpu_job(const Arguments& given, const Site& /*site*/, Random& random, WorkloadBuilder& builder) {
    const Id phases = given.count("phases");
    const double spread = given.number("spread");
    const Seconds length = random.around(given.number("time"), spread);
    const double cpu_share = given.number("cpu_share");
    const DataId state =
        builder.add_item("state", {.bytes = std::round(random.around(given.number("memory"), spread))});
    const auto add = [&](std::string_view name, std::string_view kind, Seconds time) {
        const TaskId task =
            builder.add_task(fmt::format("{}{}", name, builder.draft().tasks.size()), {.kernel = builder.kernel(name)});
        builder.add_time(kind, time);
        if (task > 0) builder.add_edge(task - 1, task);
    };
    for (Id phase = 0; phase < phases; ++phase) {
        add("host", "cpu", length * cpu_share / (phases + 1));
        if (phase == 0) {
            add("allocate", "gpu", 0);
            builder.add_access(state, Mode::output);
        }
        add("kernel", "gpu", length * (1 - cpu_share) / phases);
        builder.add_access(state, Mode::input);
    }
    add("host", "cpu", length * cpu_share / (phases + 1));
}

void measured_kernels(const Arguments& given, const Site& site, Random& /*random*/, WorkloadBuilder& builder) {
    if (site.kernels.empty()) given.entry().fail("the platform has no 'kernels'");
    std::vector<std::string_view> names;
    names.reserve(site.kernels.size());
    for (const auto& [name, size] : site.kernels) names.emplace_back(name);
    if (given.has("kernel")) names = {names[given.node("kernel").choice("kernel", names)]};
    for (Id round = 0, rounds = given.count("rounds"); round < rounds; ++round)
        for (const std::string_view name : names)
            builder.add_task(fmt::format("{}_{}", name, round), {.size = site.kernels.at(std::string(name)),
                                                                 .kernel = builder.kernel(name),
                                                                 .repeats = given.count("repeats")});
}

Parameter kernel_parameter(std::string help) {
    return {"kernel", "", std::move(help), "name", [](const JsonNode& name) { name.text(); }};
}
}  // namespace

std::vector<Generator> application_generators() {
    return {
        {"mixed-bag",
         "independent tasks that a GPU speeds up by different factors",
         {count_parameter("tasks", 100, 1, most_tasks, "number of tasks"),
          quantity_parameter("cpu_time", "10 s", Dimension::time, "mean time of a task on a CPU"),
          number_parameter("spread", 0.5, 0, 1, "those times are uniform within this share of their mean"),
          number_parameter("factor", 8, 0.001, 1e6, "median of CPU time over GPU time"),
          number_parameter("factor_range", 16, 1, 1e6, "largest factor over smallest; they are log-uniform")},
         true,
         [](const Arguments& given) { return given.number("tasks"); },
         mixed_bag},
        {"molecular-dynamics",
         "steps that work out the forces on groups of atoms, and then move them on a CPU",
         {count_parameter("atoms", 262'144, 1, 2'000'000'000, "number of atoms"),
          count_parameter("atoms_per_task", 128, 1, 1'000'000, "atoms in a group"),
          count_parameter("steps", 1, 1, most_tasks, "time steps"),
          choice_parameter("distribution", {"uniform", "ball", "scattered"},
                           "even, dense in the middle of the box, or at random for each group"),
          number_parameter("contrast", 10, 1, 1e6, "densest over sparsest, where it is uneven"),
          number_parameter("neighbours", 1000, 0, 1e9, "of an atom, in the mean"),
          quantity_parameter("flops", "50 flop", Dimension::flops, "work for one neighbour"),
          quantity_parameter("move_time", "0 s", Dimension::time, "of moving the atoms")},
         true,
         [](const Arguments& given) { return given.number("steps") * (atom_groups(given) + 1); },
         molecular_dynamics},
        {"loop",
         "passes of a divisible loop over one array",
         {count_parameter("passes", 1, 1, most_tasks, "one after another"),
          quantity_parameter("flops", "", Dimension::flops, "work of a pass; by default 1 Tflop"),
          kernel_parameter("in place of flops, with a size"),
          quantity_parameter("size", "", Dimension::plain, "of the kernel"),
          quantity_parameter("bytes", "0 B", Dimension::bytes, "of the array, which a pass reads and writes")},
         false,
         [](const Arguments& given) { return given.number("passes"); },
         loop},
        {"gpu-job",
         "CPU and GPU phases in turn, holding GPU memory from the first GPU phase to the last; for a stream",
         {quantity_parameter("time", "10 s", Dimension::time, "mean length of all its phases"),
          number_parameter("cpu_share", 0.5, 0, 1, "of that time"),
          count_parameter("phases", 1, 1, most_tasks, "on the GPU, with one on a CPU on either side of each"),
          quantity_parameter("memory", "1 GB", Dimension::bytes, "mean GPU memory"),
          number_parameter("spread", 0.5, 0, 1, "time and memory are uniform within this share of their mean")},
         true,
         [](const Arguments& given) { return 2 * given.number("phases") + 2; },
         gpu_job},
        {"measured-kernels",
         "an independent task for each kernel that the platform has a model of, at its largest size",
         {kernel_parameter("only this one"), count_parameter("repeats", 1, 1, most_repeats, "of the kernel in a task"),
          count_parameter("rounds", 1, 1, most_tasks, "tasks for each kernel")},
         false,
         [](const Arguments& given) { return given.number("rounds"); },
         measured_kernels},
    };
}

}  // namespace wattspan
