#include "views/evidence_panel.hpp"
#include "state/navigation.hpp"
#include "views/widgets.hpp"

#include <syncscope/recorder/analysis/chain.hpp>
#include <syncscope/recorder/analysis/client_side.hpp>

#include <QApplication>

namespace syncscope::inspector {
namespace {

using recorder::ChainStage;

void setTextOrHide(QLabel* label, const QString& text) {
    label->setText(text);
    label->setVisible(!text.isEmpty());
}

std::vector<SequenceStep> stepsOfChain(recorder::Chain chain) {
    std::ranges::stable_sort(chain.steps, {}, &recorder::ChainStep::time);
    const auto indexOf = [&](ChainStage stage) -> std::optional<std::size_t> {
        const auto found = std::ranges::find(chain.steps, stage, &recorder::ChainStep::stage);
        return found == chain.steps.end() ? std::nullopt
                                          : std::optional(found - chain.steps.begin());
    };
    std::vector<SequenceStep> steps;
    for (const recorder::ChainStep& step : chain.steps) {
        steps.push_back({.side = step.side,
                         .time = step.time,
                         .title = capitalised(plainText(stageName(step.stage))),
                         .text = plainText(step.text),
                         .sentFrom = step.stage == ChainStage::Arrived ? indexOf(ChainStage::Sent)
                                     : step.stage == ChainStage::Acked
                                         ? indexOf(ChainStage::Snapshot)
                                         : std::nullopt,
                         .alarming = step.stage == ChainStage::Correction});
    }
    return steps;
}

std::vector<SequenceStep> stepsOfEvidence(const Match& match, const recorder::Finding& finding) {
    std::vector<SequenceStep> steps;
    for (const recorder::Evidence& each : finding.evidence) {
        if (each.side.value < match.sides().size()) {
            steps.push_back({match.side(each.side).info.role, each.time,
                             capitalised(spelledOut(nameOf(each.kind))), plainText(each.text)});
        }
    }
    std::ranges::stable_sort(steps, {}, &SequenceStep::time);
    return steps;
}

/// "Ticks 772..1361", as `syncscope analyze` gives them.
QString findingTicksText(const Match& whole, const recorder::Finding& finding) {
    const TickRange ticks = finding.ticks;
    QString text = ticks.first == ticks.last
                       ? QString("Tick %1").arg(ticks.first.value)
                       : QString("Ticks %1..%2").arg(ticks.first.value).arg(ticks.last.value);
    if (whole.rounds().size() > 1) {
        text += QString(" of round %1").arg(finding.round);
    }
    return finding.otherEpisodes.empty() ? text : text + ", and in other rounds";
}

/// How far from the playhead a finding counts as being there.
constexpr Micros kLinkReach = std::chrono::milliseconds(250);
constexpr std::size_t kMostLinks = 6;

/// The time whose findings are offered: before a mark, or without a subject around the playhead.
std::optional<TimeRange> timeOfLinks(const Session& session) {
    const Subject& subject = session.subject();
    if (subject.mark) {
        return TimeRange{subject.mark->time - kReactionTime, subject.mark->time};
    }
    return subject.finding || subject.correction
               ? std::nullopt
               : std::optional(recorder::widened({session.playhead(), session.playhead()},
                                                 kLinkReach, kLinkReach));
}

std::vector<const recorder::Finding*> linkedFindings(const Session& session) {
    const auto time = timeOfLinks(session);
    const auto& mark = session.subject().mark;
    return time ? findingsDuring(session, mark ? mark->client : session.client(), *time)
                : std::vector<const recorder::Finding*>();
}

/// What stands in for a subject: how to choose one, and what could not be checked.
QStringList sentencesOfNothing(const Session& session) {
    const recorder::Diagnosis* diagnosis = session.diagnosis();
    QStringList sentences;
    if (diagnosis == nullptr || !diagnosis->findings.empty()) {
        sentences << "Choose a finding to read its evidence. Press comma or period to go to the "
                     "selected client's previous or next correction, and see why it happened.";
    }
    if (diagnosis != nullptr) {
        for (const std::string& limit : diagnosis->limits) {
            sentences << plainText(limit);
        }
    }
    return sentences;
}

} // namespace

EvidencePanel::EvidencePanel(Session& session)
    : Panel(session, Change::Subject | Change::Diagnosis | Change::Playhead | Change::Client),
      title_(boldLabel({}, true)), ticks_(plainLabel({}, true)),
      start_(flatButton("Go to the first", "The first tick that this finding affected")),
      summary_(plainLabel({}, true)), linksTitle_(plainLabel({}, true)),
      error_(flatButton("Show the error", "Both sides' states of the tick that was compared")),
      verdict_(
          flatButton("Show the hit test",
                     "The shooter's view, the target's view and the server's lag compensation")),
      chainTitle_(boldLabel({}, true)), chain_(new SequenceDiagram(session, "chain")),
      chainNotes_(mutedLabel({}, true)), recordsTitle_(boldLabel({}, true)),
      records_(new SequenceDiagram(session, "records")), fixTitle_(boldLabel({}, true)),
      fix_(plainLabel({}, true)) {
    title_->setObjectName("cause");
    ticks_->setObjectName("finding ticks");
    summary_->setObjectName("summary");
    chainNotes_->setFont(smallFont(*this));
    linksTitle_->setObjectName("links");
    verdict_->setAutoRaise(false);
    error_->setAutoRaise(false);
    start_->setAutoRaise(false);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    QVBoxLayout* column = columnIn(this);
    column->setContentsMargins(8, 6, 8, 6);
    column->setSpacing(6);
    column->addWidget(title_);
    auto* range = new QHBoxLayout;
    range->addWidget(ticks_, 1);
    range->addWidget(start_);
    column->addLayout(range);
    column->addWidget(summary_);
    column->addWidget(linksTitle_);
    for (std::size_t index = 0; index < kMostLinks; ++index) {
        QToolButton* link = links_.emplace_back(flatButton({}, "Go to where it happened"));
        link->setObjectName(QString("link %1").arg(index + 1));
        link->setAutoRaise(false);
        link->setCursor(Qt::PointingHandCursor);
        link->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        column->addWidget(link);
        connect(link, &QToolButton::clicked, this, [&session, index] {
            if (const auto found = linkedFindings(session); index < found.size()) {
                showFindingDuring(session, *found[index], *timeOfLinks(session));
            }
        });
    }
    for (QWidget* widget :
         std::initializer_list<QWidget*>{error_, verdict_, fixTitle_, fix_, recordsTitle_, records_,
                                         chainTitle_, chain_, chainNotes_}) {
        column->addWidget(widget);
    }
    column->addStretch(1);
    connect(error_, &QToolButton::clicked, this, [&session] {
        if (const auto correction = session.subject().correction) {
            showErrorOf(session, *correction);
        }
    });
    connect(start_, &QToolButton::clicked, this, [&session] {
        if (const auto finding = session.subject().finding) {
            showFindingStart(session, *finding);
        }
    });
    connect(verdict_, &QToolButton::clicked, this, [&session] {
        if (const auto finding = session.subject().finding) {
            showFinding(session, *finding);
        }
    });
}

void EvidencePanel::showLinks() {
    const auto found = linkedFindings(session());
    const QString before = QString("In the %1 s before it").arg(kReactionTime.count());
    const bool marked = session().subject().mark && session().diagnosis() != nullptr;
    setTextOrHide(linksTitle_, !marked         ? (found.empty() ? "" : "At the playhead:")
                               : found.empty() ? before + ", nothing was found."
                                               : before + " (comma goes to the first):");
    for (std::size_t index = 0; index < links_.size(); ++index) {
        links_[index]->setVisible(index < found.size());
        if (index < found.size()) {
            const recorder::Finding& finding = *found[index];
            links_[index]->setText(findingTitle(finding));
            links_[index]->setIcon(shapeIcon(shapeOf(classOf(finding)), theme().of(finding)));
        }
    }
    linked_ = found;
}

void EvidencePanel::refresh(Changes changes) {
    const Subject& subject = session().subject();
    if (!changes.testAnyFlags(~(Change::Playhead | Change::Client))) {
        if (linkedFindings(session()) != linked_) {
            showLinks();
        }
        return;
    }
    showLinks();
    error_->setVisible(subject.correction.has_value());
    showWords(subject);
    showChain(subject);
    const auto& finding = subject.finding;
    setTextOrHide(ticks_, finding ? findingTicksText(session().loaded().match, *finding) : "");
    start_->setVisible(finding && finding->ticks.first != finding->ticks.last);
    verdict_->setVisible(finding && finding->judgedAt);
    records_->setSteps(finding ? stepsOfEvidence(session().match(), *finding)
                               : std::vector<SequenceStep>());
    const bool elsewhere =
        finding && subject.correction && subject.correction->tick != finding->tick;
    setTextOrHide(recordsTitle_, records_->steps().empty() ? ""
                                 : elsewhere
                                     ? "Evidence, from tick " + QString::number(finding->tick.value)
                                     : "Evidence");
    setTextOrHide(fix_, finding ? plainText(finding->fix) : "");
    setTextOrHide(fixTitle_, fix_->text().isEmpty() ? "" : "What usually fixes it");
}

void EvidencePanel::showWords(const Subject& subject) {
    const auto& finding = subject.finding;
    const auto& correction = subject.correction;
    QPalette colours = QApplication::palette();
    colours.setColor(QPalette::Text, finding ? theme().of(*finding) : theme().text);
    title_->setPalette(colours);
    setTextOrHide(title_, finding      ? findingTitle(*finding)
                          : correction ? "Correction"
                          : subject.mark
                              ? (subject.mark->source == MarkSource::Bookmark ? "Bookmark" : "Mark")
                              : "");
    QStringList sentences;
    if (const auto& mark = subject.mark) {
        sentences << clientText(session().match(), mark->client) + ", at " +
                         clockText(secondsOf(mark->time)) + ": “" + plainText(mark->text) + "”";
    }
    if (correction && (!finding || finding->tick != correction->tick)) {
        const QString unit = positionUnit(session().match());
        sentences << QString("At tick %1 the client mispredicted by %2, and the rollback and "
                             "replay moved the entity by %3.")
                         .arg(QString::number(correction->tick.value),
                              amountText(correction->magnitude, unit),
                              amountText(correction->visibleJump, unit));
        if (finding) {
            sentences.back() += " It is one of the occurrences of this finding:";
        }
    }
    if (finding && !correction && std::abs(session().tick() - finding->tick) > 1 &&
        session().playhead() != finding->time && !session().verdict()) {
        sentences << "This finding happens here too. It is told of by another occurrence:";
    }
    if (finding) {
        sentences << plainText(finding->summary);
    }
    summary_->setForegroundRole(sentences.isEmpty() ? QPalette::PlaceholderText : QPalette::Text);
    summary_->setText(
        (sentences.isEmpty() ? sentencesOfNothing(session()) : sentences).join("\n\n"));
}

void EvidencePanel::showChain(const Subject& subject) {
    std::optional<recorder::Chain> chain;
    // A finding names the intent at fault, and a correction the one whose ack brought it to light.
    const bool ofFinding =
        subject.finding && subject.finding->intent &&
        (!subject.correction || subject.correction->tick == subject.finding->tick);
    if (ofFinding) {
        chain = chainOf(session().loaded().match, *subject.finding->intent, subject.finding->time);
    } else if (subject.correction && subject.correction->intent) {
        chain = chainOf(session().loaded().match, *subject.correction->intent,
                        subject.correction->time);
    }
    QStringList notes;
    if (chain) {
        for (const std::string& note : chain->notes) {
            notes << plainText(note);
        }
        if (chain->uncertainty > Micros(0)) {
            notes << "The two clocks agree to within " +
                         amountText(toMillis(*chain->uncertainty), "ms") + '.';
        }
    }
    chain_->setSteps(chain ? stepsOfChain(*chain) : std::vector<SequenceStep>());
    setTextOrHide(chainTitle_,
                  chain ? "The path of input " + QString::number(chain->intent.sequence.value)
                        : "");
    setTextOrHide(chainNotes_, notes.join(' '));
}

} // namespace syncscope::inspector
