// Ids and values for the things that a game knows by words.

#include "boundary.hpp"

using namespace syncscope;

namespace {

std::string_view wordsOf(syncscope_text text) {
    return {text.data, text.data == nullptr ? 0 : text.size};
}

} // namespace

uint64_t syncscope_entity_id(syncscope_tap* tap, int64_t time_us, syncscope_text name) {
    return tap == nullptr ? keyOfName(NameSubject::Entity, wordsOf(name))
                          : tap->namer.entity(Time(Micros(time_us)), wordsOf(name)).value;
}

uint32_t syncscope_client_id(syncscope_tap* tap, int64_t time_us, syncscope_text name) {
    return tap == nullptr ? static_cast<uint32_t>(keyOfName(NameSubject::Client, wordsOf(name)))
                          : tap->namer.client(Time(Micros(time_us)), wordsOf(name)).value;
}

int64_t syncscope_text_value(syncscope_tap* tap, int64_t time_us, syncscope_text text) {
    const Value value = tap == nullptr ? Value{keyOfName(NameSubject::Text, wordsOf(text))}
                                       : tap->namer.text(Time(Micros(time_us)), wordsOf(text));
    return value.asInteger();
}
