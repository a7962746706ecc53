#pragma once

#include "fleet/collect/collector.hpp"

namespace syncscope::recorder::collect {

inline constexpr std::string_view kSlicesPath = "/slices";

struct Request {
    std::string method;
    std::string path;
    std::string authorization;
    std::optional<std::uint64_t> length;
    /// From the query: for JSON Lines that name none.
    std::string matchId;
    std::string client;
};

struct Answer {
    Status status = Status::Ok;
    std::string body;
    const char* contentType = "application/json";
};

/// One request, from its headers to its answer. No function throws.
class Exchange {
public:
    Exchange(Collector& collector, Request request);
    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;
    ~Exchange();

    /// Whether the rest of the body makes no difference.
    [[nodiscard]] bool isDecided() const { return answer_.has_value(); }

    void receive(std::string_view bytes);
    /// Once, from the thread that made this object.
    Answer finish();

private:
    void attempt(const std::function<void()>& step);
    void route();
    void authenticate();
    void admit();
    [[nodiscard]] std::uint64_t mostBytes() const;
    void checkWork() const;
    void storeSlices();
    void storeWhole();
    void acknowledge(const Delivery& delivery, const Receipt& receipt,
                     const std::vector<std::string>& notes);

    Collector& collector_;
    const Request request_;
    const std::chrono::nanoseconds cpuAtStart_;
    std::optional<Player> player_;
    RateLimit* rate_ = nullptr; ///< Once it has let this request begin.
    std::string holder_;
    double extraCost_ = 0;
    std::optional<Spool> body_;
    std::optional<Answer> answer_;
};

} // namespace syncscope::recorder::collect
