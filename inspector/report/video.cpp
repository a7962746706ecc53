#include "report/video.hpp"
#include "state/external_program.hpp"

#include <syncscope/recorder/text/output_file.hpp>

#include <QFileInfo>
#include <QScopeGuard>
#include <QTemporaryDir>

namespace syncscope::inspector {
namespace {

struct VideoForm {
    bool isGif;
    int frameRate;
    int mostSeconds;
};

/// A GIF counts in hundredths of a second, and browsers slow down one that is much faster.
constexpr VideoForm kGifForm{true, 25, 60};
constexpr VideoForm kMp4Form{false, 60, 600};
/// A GIF's colours are chosen from so many frames. In one pass, ffmpeg would hold every frame.
constexpr int kPaletteFrames = 12;

VideoForm videoFormOf(const QString& file) {
    const QString suffix = QFileInfo(file).suffix().toLower();
    if (suffix != "gif" && suffix != "mp4") {
        throw UsageError("a video's name must end in .gif or .mp4");
    }
    return suffix == "gif" ? kGifForm : kMp4Form;
}

QString findFfmpeg() {
    QString path = findProgram("ffmpeg");
    if (path.isEmpty()) {
        throw Error("a video needs the program ffmpeg, which is not on the PATH; on Debian, "
                    "'apt install ffmpeg' installs it");
    }
    return path;
}

/// Has ffmpeg read `count` frames, a `step` of the match apart.
void encodeFrames(const VideoScript& script, VideoFrames& frames, int frameRate, int count,
                  double step, const QStringList& output, const recorder::Progress& progress) {
    const QStringList input{
        "-v",       "error",
        "-f",       "rawvideo",
        "-pix_fmt", QSysInfo::ByteOrder == QSysInfo::LittleEndian ? "bgr0" : "0rgb",
        "-s",       QString("%1x%2").arg(script.size.width()).arg(script.size.height()),
        "-r",       QString::number(frameRate),
        "-i",       "pipe:0"};
    int done = 0;
    ExternalProgram ffmpeg(findFfmpeg(), input + output,
                           [&] { return progress(static_cast<double>(done) / count); });
    frames.rewind();
    for (; done < count; ++done) {
        const QImage image = frames.at(script.range.first + fromSeconds(done * step));
        ffmpeg.write({image.constBits(), image.sizeInBytes()});
    }
    ffmpeg.finish();
}

void publishVideo(const QString& draft, const std::filesystem::path& target, bool overwrite) {
    QFile in(draft);
    const uchar* bytes = in.open(QIODevice::ReadOnly) ? in.map(0, in.size()) : nullptr;
    if (bytes == nullptr) {
        throw Error("ffmpeg wrote no video");
    }
    recorder::OutputFile out(target, overwrite);
    out.write({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(in.size())});
    out.finish();
}

} // namespace

void checkVideo(const VideoScript& script, const QString& file) {
    const VideoForm form = videoFormOf(file);
    const double seconds = toSeconds(script.range.last - script.range.first) / script.speed;
    if (seconds >= form.mostSeconds + 1) {
        throw UsageError(QString("the video would last %1 s, and the limit is %2 s for a GIF and "
                                 "%3 s for an MP4; choose a shorter range or a higher speed")
                             .arg(qRound(seconds))
                             .arg(kGifForm.mostSeconds)
                             .arg(kMp4Form.mostSeconds)
                             .toStdString());
    }
    (void)findFfmpeg();
}

void saveVideo(const VideoScript& script, const QString& file, bool overwrite,
               const recorder::Progress& progress) {
    checkVideo(script, file);
    const std::filesystem::path target = QFileInfo(file).filesystemFilePath();
    {
        const recorder::OutputFile refusesEarly(target, overwrite);
    }
    const QTemporaryDir folder;
    if (!folder.isValid()) {
        throw Error("cannot make a temporary folder: " + folder.errorString().toStdString());
    }
    const VideoForm form = videoFormOf(file);
    const double seconds = toSeconds(script.range.last - script.range.first);
    const double step = script.speed / form.frameRate;
    const QString draft = folder.filePath("video");
    useThemeOnThisThread(script.colours);
    const auto restore = qScopeGuard([] { useThemeOnThisThread(nullptr); });
    VideoFrames frames(script);
    QStringList output;
    if (form.isGif) {
        const QString palette = "file:" + folder.filePath("palette");
        encodeFrames(script, frames, form.frameRate, kPaletteFrames, seconds / kPaletteFrames,
                     {"-vf", "palettegen", "-c:v", "png", "-f", "image2pipe", palette},
                     [&](double) { return progress(0); });
        output = QStringList{"-f",    "png_pipe", "-i",
                             palette, "-lavfi",   "paletteuse=dither=none:diff_mode=rectangle",
                             "-f",    "gif"};
    } else {
        // Browsers and chat programs play only this pixel format, and assume these colours.
        output = QStringList{"-vf",         "scale=out_color_matrix=bt709,format=yuv420p",
                             "-colorspace", "bt709",
                             "-movflags",   "+faststart",
                             "-f",          "mp4"};
    }
    encodeFrames(script, frames, form.frameRate, std::max(1, qCeil(seconds / step - 0.01)), step,
                 output << "file:" + draft, progress);
    publishVideo(draft, target, overwrite);
}

} // namespace syncscope::inspector
