// baseline-mismatch: the client decoded something other than what the server sent.

#include "analysis/causes/view_watch.hpp"

namespace syncscope::recorder::causes {

bool reportBaselineMismatch(const Inquiry& inquiry, const ViewMoment& moment,
                            const std::vector<WrongValue>& wrong, Ledger& ledger) {
    if (moment.hashesAgree == true || (wrong.empty() && !moment.provenWrong())) {
        return false;
    }
    const bool otherBaseline = moment.sent != nullptr && moment.sent->baseline &&
                               moment.applied->baseline &&
                               moment.sent->baseline != moment.applied->baseline;
    const auto invented = std::ranges::find_if(
        wrong, [](const WrongValue& each) { return each.slot && !each.kept && !each.lagging; });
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
