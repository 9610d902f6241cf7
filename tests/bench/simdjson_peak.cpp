// Takes the memory events out of a trace with simdjson On-Demand, sorts them, and prints the highest total.
#include <simdjson.h>

#include <algorithm>
#include <cstdio>
#include <vector>

struct Event {
    double time = 0;
    int64_t type = 0, id = 0, bytes = 0, total = 0, reserved = 0;
};

int main(int, char **argv)
{
    simdjson::padded_string text = simdjson::padded_string::load(argv[1]);
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(text);
    std::vector<Event> events;
    for (simdjson::ondemand::object object : document["traceEvents"]) {
        std::string_view name;
        if (object["name"].get(name) || name != "[memory]")
            continue;
        Event event;
        event.time = object["ts"];
        for (simdjson::ondemand::field field : object["args"].get_object()) {
            auto key = field.key();
            int64_t *into = key == "Total Allocated"  ? &event.total
                            : key == "Total Reserved" ? &event.reserved
                            : key == "Bytes"          ? &event.bytes
                            : key == "Device Type"    ? &event.type
                            : key == "Device Id"      ? &event.id
                                                      : nullptr;
            if (into)
                *into = field.value();
        }
        events.push_back(event);
    }
    std::stable_sort(events.begin(), events.end(), [](auto &a, auto &b) { return a.time < b.time; });
    int64_t peak = 0;
    for (const Event &event : events)
        peak = std::max(peak, event.total);
    std::printf("%lld\n", static_cast<long long>(peak));
}
