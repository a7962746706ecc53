#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "support/suite.hpp"

#include <syncscope/recorder/text/strings.hpp>
#include <syncscope/recorder/text/table_reader.hpp>

#include <QStringEncoder>
#include <zstd.h>

using namespace syncscope;
using namespace syncscope::recorder;

namespace {

using Pairs = std::vector<std::pair<double, double>>;

TableReader tableOf(const QByteArray& text) {
    return {LineReader::ofText("t.csv", text.toStdString()), {.required = {{"t_ms"}, {"rtt_ms"}}}};
}

Pairs pairsOf(const QByteArray& text) {
    TableReader table = tableOf(text);
    Pairs pairs;
    while (table.next()) {
        const double time = table.number(*table.find("t_ms"));
        pairs.emplace_back(time, table.number(*table.find("rtt_ms")));
    }
    return pairs;
}

QByteArray encoded(const QString& text, QStringConverter::Encoding encoding) {
    return QStringEncoder(encoding).encode(text);
}

QByteArray compressed(const QByteArray& text) {
    QByteArray packed(static_cast<qsizetype>(ZSTD_compressBound(text.size())), 0);
    packed.resize(static_cast<qsizetype>(
        ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1)));
    return packed;
}

} // namespace

class TableTest : public QObject {
    Q_OBJECT
private slots:
    void readsEveryFormAlike_data() {
        QTest::addColumn<QByteArray>("text");
        const QByteArray plain = "t_ms,rtt_ms\n0,29.5\n1500,-3\n";
        const auto add = [](const char* name, const QByteArray& text) {
            QTest::newRow(name) << text;
        };
        add("plain", plain);
        add("mark", "\xEF\xBB\xBF" + plain);
        add("utf-16 with mark", "\xFF\xFE" + encoded(plain, QStringConverter::Utf16LE));
        add("utf-16 big", encoded("\U0001F600\n" + plain, QStringConverter::Utf16BE));
        add("zstd", compressed(plain.left(15)) + compressed(plain.mid(15)));
        add("crlf", "t_ms,rtt_ms\r\n0,29.5\r\n1500,-3");
        add("cr", "t_ms,rtt_ms\r0,29.5\r1500,-3\r\x1A");
        add("semicolons", "t_ms;rtt_ms\n0;29,5\n1.500;-3\n");
        add("tabs", "T_MS\tRTT (ms)\n0\t29,5\n1 500\t\u22123\n");
        add("aligned", "  t_ms  rtt_ms\n     0    29.5\n  1500      -3\n");
        add("quotes", "\"t_ms\",\"rtt_ms\"\n\"0\",\"29,5\"\n\"1500\", \"-3\" \n");
        add("thousands", "t_ms,rtt_ms\n0,29.5\n\"1,500\",-3\n");
        add("titles", "sep=;\nMy \"trace\";\n\nt_ms;rtt_ms;\n;;\n0;2.95e1;\n# note\n+1500;-3.0;\n");
        add("index", ",rtt_ms,t_ms\n0,29.5,0\n1,-3,1500\n");
        add("joined", "t_ms,rtt_ms\n0,29.5\nt_ms,rtt_ms\n1500,-3\n");
        add("two lines", "t_ms,note,rtt_ms\n0,\"a,\n\"\"b\"\"\",29.5\n1500,,-3\n");
    }

    void readsEveryFormAlike() {
        QFETCH(QByteArray, text);
        QCOMPARE(pairsOf(text), (Pairs{{0, 29.5}, {1500, -3}}));
    }

    void refusesWhatIsAmbiguousOrBroken() {
        VERIFY_ERROR("line 2: column 'rtt_ms' holds '1,234', which could be 1234 or 1.234",
                     pairsOf("t_ms;rtt_ms\n0;1,234\n"));
        VERIFY_ERROR("could be", pairsOf("t_ms;rtt_ms\n0,5;1.5\n1;1.234\n"));
        VERIFY_ERROR("line 2: this row has 3 cells", pairsOf("t_ms,rtt_ms\n0,29,5\n"));
        VERIFY_ERROR("line 3: this row has 1 cell,", pairsOf("t_ms,rtt_ms\n0,1\n5"));
        VERIFY_ERROR("holds '12ms'", pairsOf("t_ms,rtt_ms\n0,12ms\n"));
        VERIFY_ERROR("needs a number", pairsOf("t_ms,rtt_ms\n0,inf\n"));
        VERIFY_ERROR("line 2: a quote is never closed", pairsOf("t_ms,rtt_ms\n0,\"1\n2,3\n"));
        VERIFY_ERROR("line 1: the header has no column 'rtt_ms'", pairsOf("t_ms,rt\n0,1\n"));
        VERIFY_ERROR("two columns are named 't_ms'", pairsOf("t_ms,rtt_ms,T_ms\n"));
        VERIFY_ERROR("it is empty", pairsOf(""));
        VERIFY_ERROR("cut short", pairsOf(compressed("t_ms,rtt_ms\n0,1\n").chopped(2)));
        VERIFY_ERROR(
            "line 3: this is not valid UTF-16",
            pairsOf(encoded("t_ms,rtt_ms\n0,1\n", QStringConverter::Utf16BE) + "\xDC\x01\x20\x20"));
        VERIFY_ERROR(
            "ends in the middle of a character",
            pairsOf(encoded("t_ms,rtt_ms\n0,1\n", QStringConverter::Utf16BE) + "\xD8\x3D"));
        VERIFY_ERROR("cannot read it: Is a directory", LineReader(test::Scratch().path()));
        VERIFY_ERROR("zero byte", pairsOf(QByteArray("t_ms,rtt_ms\n0,1\n") + QByteArray(4, 0)));
        VERIFY_ERROR("No such file", LineReader(test::Scratch() / "absent.csv"));
    }

    void noticesAnotherDecimalMarkFarDown() {
        const QByteArray text = "t_ms;rtt_ms\n0,5;1.234\n" + QByteArray("1;2\n").repeated(20000);
        VERIFY_ERROR("by which line 2 was read", pairsOf(text + "1;2.5\n"));
    }

    void keepsLinesWholeAcrossReads() {
        const test::Scratch scratch;
        const QString text = QString("a\U0001F600\r\n").repeated(60000);
        for (const QByteArray& bytes : {text.toUtf8(), compressed(text.toUtf8()),
                                        "\xFF\xFE" + encoded(text, QStringConverter::Utf16LE)}) {
            LineReader lines(scratch.write("текст.txt", bytes.toStdString()));
            while (const auto line = lines.next()) {
                QVERIFY(*line == "a\U0001F600");
            }
            QCOMPARE(lines.lineNumber(), 60000U);
        }
    }

    void readsWhatTheUsualCompressorsWrite_data() {
        QTest::addColumn<QString>("program");
        for (const char* program : {"gzip", "xz", "zstd", "pzstd"}) {
            QTest::newRow(program) << program;
        }
    }

    void readsWhatTheUsualCompressorsWrite() {
        QFETCH(QString, program);
        const test::Scratch scratch;
        const auto packed = [&](const std::string& text) {
            const QString file = scratch.write("text", text).c_str();
            test::run("sh", {"-c", R"("$0" -c <"$1" >"$1.packed")", program, file});
            return test::readFile(scratch / "text.packed");
        };
        const auto unpacked = [&](const std::string& bytes) {
            return LineReader(scratch.write("a", bytes)).rest(kMaxLineBytes);
        };
        std::string text;
        for (int line = 0; line < 60000; ++line) {
            text += std::to_string(line) + '\n';
        }
        const std::string whole = packed(text);
        QVERIFY(unpacked(whole) == text);
        QCOMPARE(unpacked(packed("one\nt") + packed("") + packed("wo\n")), "one\ntwo\n");
        QCOMPARE(unpacked(packed("")), "");
        for (const std::size_t kept : {std::size_t{40}, whole.size() / 2, whole.size() - 1}) {
            VERIFY_ERROR("a: its compressed data is damaged or cut short",
                         unpacked(whole.substr(0, kept)));
        }
        // Most flipped bits still decompress, to other text. Only the checksum shows them.
        for (std::size_t at = 40; at < whole.size() - 40; at += whole.size() / 20) {
            std::string flipped = whole;
            flipped[at] ^= 1;
            QVERIFY_THROWS_EXCEPTION(Error, unpacked(flipped));
        }
    }

    void keepsAllDigitsOfAnId() {
        TableReader table = tableOf("t_ms,rtt_ms\n18446744073709551614,1.84467E+19\n");
        QVERIFY(table.next());
        QCOMPARE(table.unsignedInteger(0), 18446744073709551614U);
        VERIFY_ERROR("all its digits", table.unsignedInteger(1));
        VERIFY_ERROR("whole number", table.integer(0));
    }

    void escapesWhatWouldSteerATerminal() {
        QCOMPARE(printable("Zoë\x1b[2J\n\xff\xe2\x80\xae"), "Zoë\\x1b[2J\\x0a\\xff\\u202e");
        // An overlong slash, a surrogate, and a character that is cut off.
        QCOMPARE(printable("\xc0\xaf \xed\xa0\x80 \U0001F600\xe2\x82"),
                 "\\xc0\\xaf \\xed\\xa0\\x80 \U0001F600\\xe2\\x82");
    }
};

SYNCSCOPE_SUITE(TableTest)
#include "table_test.moc"
