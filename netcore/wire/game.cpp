#include <syncscope/netcore/game.hpp>

#include <cstring>

namespace syncscope::netcore {
namespace {

template <class T>
T loadAs(const char* place) {
    T value;
    std::memcpy(&value, place, sizeof value);
    return value;
}

template <class T, class From>
void storeAs(char* place, From from) {
    const auto value = static_cast<T>(from);
    std::memcpy(place, &value, sizeof value);
}

template <class Signed>
Value loadInteger(const char* place, Binding::Storage storage) {
    return storage == Binding::Storage::Signed ? Value::integer(loadAs<Signed>(place))
                                               : Value{loadAs<std::make_unsigned_t<Signed>>(place)};
}

} // namespace

Value Binding::load(const void* object) const {
    const char* place = static_cast<const char*>(object) + offset;
    if (storage == Storage::Real) {
        return Value::real(size == sizeof(float) ? loadAs<float>(place) : loadAs<double>(place));
    }
    switch (size) {
    case 1:
        return loadInteger<std::int8_t>(place, storage);
    case 2:
        return loadInteger<std::int16_t>(place, storage);
    case 4:
        return loadInteger<std::int32_t>(place, storage);
    default:
        return loadInteger<std::int64_t>(place, storage);
    }
}

void Binding::store(Value value, void* object) const {
    char* place = static_cast<char*>(object) + offset;
    if (storage == Storage::Bool) {
        storeAs<bool>(place, value.bits != 0);
    } else if (storage == Storage::Real && size == sizeof(float)) {
        storeAs<float>(place, value.asReal());
    } else if (size == 1) {
        storeAs<std::uint8_t>(place, value.bits);
    } else if (size == 2) {
        storeAs<std::uint16_t>(place, value.bits);
    } else if (size == 4) {
        storeAs<std::uint32_t>(place, value.bits);
    } else {
        storeAs<std::uint64_t>(place, value.bits);
    }
}

Game::Game(std::string name, double tickRate, MapOutline map)
    : description_{.name = std::move(name), .tickRate = tickRate, .map = std::move(map)} {}

void Game::addField(Layout& layout, std::vector<Binding>& bindings, const Field& field,
                    Binding first) {
    layout.fields.push_back(field);
    for (int element = 0; element < field.count; ++element) {
        bindings.push_back(first);
        first.offset += first.size;
    }
}

} // namespace syncscope::netcore
