// baseline-mismatch: the client decoded something other than what the server sent.

#include "analysis/causes/view_watch.hpp"

namespace syncscope::recorder::causes {

bool InventedValues::follow(const Inquiry& inquiry, const ViewMoment& moment,
                            const std::vector<WrongValue>& wrong, Ledger& ledger) {
    const auto before = std::exchange(invented_, {});
    if (moment.hashesAgree == true || (wrong.empty() && !moment.provenWrong())) {
        return false;
    }
    const bool otherBaseline = moment.sent != nullptr && moment.sent->baseline &&
                               moment.applied->baseline &&
                               moment.sent->baseline != moment.applied->baseline;
    auto invented = wrong.end();
    for (auto each = wrong.begin(); each != wrong.end(); ++each) {
        if (!each->slot) {
            continue;
        }
        if (each->kept ? before.contains({each->entity, *each->slot}) ||
                             (each->undone && !delays_ && moment.lost == nullptr)
                       : !each->lagging) {
            invented = std::min(invented, each);
            if (each->kept || (each->wasSeen && each->held != Value())) {
                invented_.emplace(each->entity, *each->slot);
            }
        } else {
            delays_ = delays_ || (each->kept && moment.lost == nullptr);
        }
    }
    if (!otherBaseline && invented == wrong.end()) {
        return false;
    }

    const WrongValue* shown = invented != wrong.end() ? &*invented
                              : wrong.empty()         ? nullptr
                                                      : &wrong.front();
    Occurrence told = viewOccurrence(inquiry, moment, shown, Cause::BaselineMismatch);
    if (otherBaseline) {
        told.text = fmt::format(
            "the server took its delta against tick {}, but the client applied it to tick {}.",
            moment.sent->baseline->value, moment.applied->baseline->value);
        told.evidence.push_back(
            inquiry.cite(inquiry.own, *moment.applied,
                         fmt::format("the baseline is tick {}", moment.applied->baseline->value)));
    } else if (shown->kept && shown->undone) {
        told.text = fmt::format("{}, as it had at the baseline, tick {}. So the client applied the "
                                "delta to a later view.",
                                shown->text(inquiry), moment.sent->baseline->value);
    } else {
        told.text = fmt::format("{}. The server had no such value then or just before, so the "
                                "client decoded it wrongly.",
                                shown->text(inquiry));
        // A value that is wrong from the start may be one that this client is not meant to see.
        const bool defaulted = shown->held == Value() || !shown->wasSeen;
        told.certainty = moment.provenWrong() ? Certainty::Firm
                         : defaulted          ? Certainty::Hint
                                              : Certainty::Likely;
    }
    const bool firm = told.certainty != Certainty::Hint;
    ledger.add(inquiry, std::move(told));
    return firm;
}

} // namespace syncscope::recorder::causes
