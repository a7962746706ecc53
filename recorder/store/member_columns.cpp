#include "store/member_columns.hpp"

#include "store/residuals.hpp"

// A column of integers is empty if all are 0. Otherwise it has a *lag*, a zigzagged *stride*, and
// tokens (residuals.hpp), less any zeros at the end. Each integer is predicted as the stride plus
// the one that lies `lag` before it, if the lag is not 0 and there is one.

namespace syncscope::recorder {
namespace {

struct Prediction {
    std::size_t lag = 0;
    std::uint64_t stride = 0;

    [[nodiscard]] std::uint64_t at(const std::uint64_t* integers, std::size_t index) const {
        return stride + (lag != 0 && index >= lag ? integers[index - lag] : 0);
    }
};

/// The stride is the middle one of three differences, so that one jump does not mislead.
Prediction predictionWith(std::size_t lag, std::span<const std::uint64_t> integers) {
    if (integers.size() < lag + 3) {
        return {lag, 0};
    }
    const std::size_t spacing = (integers.size() - lag) / 3;
    const auto sample = [&](std::size_t which) {
        const std::size_t index = lag + which * spacing + spacing / 2;
        return static_cast<std::int64_t>(integers[index] -
                                         Prediction{lag}.at(integers.data(), index));
    };
    const std::int64_t first = sample(0);
    const std::int64_t second = sample(1);
    return {lag, static_cast<std::uint64_t>(
                     std::clamp(sample(2), std::min(first, second), std::max(first, second)))};
}

/// About the bits that its residuals take, judged from the start of the column.
std::size_t costOf(Prediction prediction, std::span<const std::uint64_t> integers) {
    constexpr std::size_t kJudged = 64;
    std::size_t bits = 0;
    for (std::size_t i = 0; i < std::min(integers.size(), kJudged); ++i) {
        const std::uint64_t residual = integers[i] - prediction.at(integers.data(), i);
        bits += residual == 0 ? 0 : 3 + std::bit_width(zigzag(residual));
    }
    return bits;
}

Prediction bestPrediction(std::span<const std::uint64_t> integers, std::size_t period) {
    Prediction best = predictionWith(0, integers);
    std::size_t least = costOf(best, integers);
    for (const std::size_t lag : {std::size_t{1}, period}) {
        if (least == 0 || lag == best.lag || lag >= integers.size()) {
            continue;
        }
        const Prediction other = predictionWith(lag, integers);
        if (const std::size_t cost = costOf(other, integers); cost < least) {
            best = other;
            least = cost;
        }
    }
    return best;
}

} // namespace

void MemberWriter::addColumn(std::span<const std::byte> bytes) {
    column_.clear();
    putSection(column_, bytes);
    sections_.add(column_);
}

void MemberWriter::flush(std::size_t period) {
    bytes_.resize(std::max(bytes_.size(), (2 + integers_.size()) * (1 + kMaxResidualBytes)));
    std::byte* out = bytes_.data();
    if (std::ranges::any_of(integers_, [](std::uint64_t each) { return each != 0; })) {
        const Prediction prediction = bestPrediction(integers_, period);
        putVarint(out, prediction.lag);
        putVarint(out, zigzag(prediction.stride));
        for (std::size_t i = 0, written = 0; i < integers_.size(); ++i) {
            if (const std::uint64_t residual = integers_[i] - prediction.at(integers_.data(), i)) {
                putZeros(out, i - written);
                putResidual(out, residual);
                written = i + 1;
            }
        }
    }
    addColumn({bytes_.data(), out});
    integers_.clear();
}

void MemberWriter::writeTexts(std::span<const std::string_view* const> texts) {
    std::string letters;
    for (const std::string_view* text : texts) {
        integers_.push_back(text->size());
        letters += *text;
    }
    flush(1);
    addColumn(std::as_bytes(std::span(letters)));
}

VarintReader MemberReader::nextColumn() {
    VarintReader column = sections_.section();
    for (std::size_t slice = 0; slice < slice_; ++slice) {
        column.section();
    }
    return column.section();
}

void MemberReader::readIntegers(std::size_t count, std::vector<std::uint64_t>& integers) {
    VarintReader in = nextColumn();
    integers.assign(count, 0);
    if (in.bytesLeft() == 0) {
        return;
    }
    Prediction prediction{in.below(count + 1)};
    prediction.stride = unzigzag(in.next());
    for (std::size_t i = 0; i < count && in.bytesLeft() > 0;) {
        const Residuals token = readToken(in);
        integers[i] = token.single;
        i += std::max<std::uint64_t>(token.zeros, 1);
    }
    if (prediction.lag == 1) {
        // The usual lag. A running sum need not wait for the integer before to be stored.
        for (std::uint64_t sum = 0; std::uint64_t& integer : integers) {
            integer = sum += prediction.stride + integer;
        }
        return;
    }
    for (std::size_t i = 0; i < count; ++i) {
        integers[i] += prediction.at(integers.data(), i);
    }
}

std::size_t MemberReader::sumOfLengths(std::size_t count, std::size_t elementBytes) {
    readIntegers(count, integers_);
    const std::size_t most = bytesLeft_ / elementBytes;
    std::size_t sum = 0;
    for (const std::uint64_t length : integers_) {
        if (length > most - sum) {
            throw Error("its records are larger than a slice may be");
        }
        sum += length;
    }
    bytesLeft_ -= sum * elementBytes;
    return sum;
}

void MemberReader::readLetters(std::span<char> letters) {
    const std::span<const std::byte> bytes = nextColumn().rest();
    if (bytes.size() != letters.size()) {
        VarintReader::fail();
    }
    std::ranges::copy(bytes, std::as_writable_bytes(letters).begin());
}

} // namespace syncscope::recorder
