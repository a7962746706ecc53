#pragma once

#include "diagnosis/facts/replication_errors.hpp"
#include "diagnosis/rules/rule.hpp"

namespace syncscope::recorder::diagnosis {

/// An occurrence that cites a moment's records. A wrong value gives it its entity, field and size.
inline Occurrence viewOccurrence(const Facts& facts, const ViewMoment& moment,
                                 const WrongValue* wrong, Cause cause) {
    Occurrence told{
        .cause = cause,
        .ticks = {moment.tick(), moment.tick()},
        .time = facts.onClient(moment.state != nullptr ? moment.state->time : moment.applied->time),
        .entity = wrong != nullptr ? wrong->entity : kNoEntity,
        .evidence = citeView(facts, moment, wrong)};
    if (wrong != nullptr && wrong->slot) {
        told.field = {wrong->kind, *wrong->slot};
        told.size = gapOf(facts.fieldOf(*told.field), wrong->held, wrong->actual);
        told.unit = facts.fieldOf(*told.field).unit;
    }
    return told;
}

} // namespace syncscope::recorder::diagnosis
